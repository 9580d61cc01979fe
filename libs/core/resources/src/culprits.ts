import type { Viewer } from '@deuteron/platform/rest';

const NAMED = 5;

/** Names the objects in the way of a request, as far as the viewer may see them: "port 1b2c... and 2 more". */
export function culprits(
  viewer: Viewer,
  noun: string,
  objects: readonly { id: string; project_id: string | null }[],
): string {
  const named = objects
    .filter(({ project_id }) => viewer.seesAllProjects || project_id === viewer.projectId)
    .slice(0, NAMED);
  const nouns = objects.length === 1 ? noun : `${noun.replace(/cy$/, 'cie')}s`;
  if (named.length === 0) return `${objects.length} ${nouns} of another project`;
  const more = objects.length - named.length;
  return `${nouns} ${named.map(({ id }) => id).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
