import { isInstalled } from '../base/is-installed.ts';
import { isConnected } from './idle-servers.ts';
import { launchOf } from './launch.ts';
import { MemberFailure } from './member-failure.ts';
import { type Member, memberName } from './panel-config.ts';

/** A member without its arguments and `env`, which may hold secrets. */
export interface MemberListing {
  id: string;
  name: string;
  type: Member['type'];
  timeout: number;
  status: 'connected' | 'ready' | 'unavailable';
  error?: string;
}

/** Says which members could be asked now, and starts none of them. */
export function listMembers(members: Member[], project: string): MemberListing[] {
  return members.map((member) => {
    const listing = { id: member.id, name: memberName(member), type: member.type, timeout: member.timeout };
    try {
      const launch = launchOf(member, project);
      if (!isInstalled(launch)) throw MemberFailure.missing(launch.command);
      return { ...listing, status: isConnected(launch) ? 'connected' : 'ready' };
    } catch (error) {
      if (!(error instanceof MemberFailure)) throw error;
      return { ...listing, status: 'unavailable', error: error.message };
    }
  });
}
