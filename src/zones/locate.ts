import { lazy } from '../base/lazy.ts';
import { respell } from '../effects/resolve-path.ts';
import { findCheckout } from '../git/repository.ts';

/** A path within a project: the checkout that holds it, and the path from that checkout's root. */
export interface Place {
  root: string;
  path: string;
}

/** `path` relative to `folder`, where it is that folder or lies under it. */
export function within(folder: string, path: string): string | undefined {
  if (path === folder) return '';
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Places resolved paths in a project or in another worktree of its repository. Anything else is outside. */
export function locator(project: string): (path: string) => Place | undefined {
  const repository = lazy(() => findCheckout(project)?.commonDir);
  return (absolute) => {
    const checkout = findCheckout(absolute);
    const root = checkout && checkout.commonDir === repository() ? respell(checkout.root) : project;
    const path = within(root, absolute);
    return path === undefined ? undefined : { root, path };
  };
}
