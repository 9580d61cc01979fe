import type { FastifyReply } from 'fastify';

/** Calls `action` once the reply has been sent or its connection has closed, which a reply that waits behind another is not told. */
export function whenOver(reply: FastifyReply, action: () => void): void {
  const { socket } = reply.request.raw;
  const over = (): void => {
    socket.off('close', over);
    reply.raw.off('finish', over);
    action();
  };
  if (socket.destroyed) {
    queueMicrotask(action);
    return;
  }
  socket.on('close', over);
  reply.raw.on('finish', over);
}
