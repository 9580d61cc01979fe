import { apiError, notFound } from '@deuteron/platform/rest';

export const SecurityGroupNotFound = apiError(
  404,
  'SecurityGroupNotFound',
  (id: string) => `Security group ${id} does not exist.`,
);
export const AddressGroupNotFound = notFound('AddressGroupNotFound', 'Address group');
