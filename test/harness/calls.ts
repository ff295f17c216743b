import type { Call } from './scripted-model.ts';

export function bash(command: string): Call {
  return { name: 'Bash', input: { command } };
}

export function read(file_path: string): Call {
  return { name: 'Read', input: { file_path } };
}

export function write(file_path: string, content = 'x\n'): Call {
  return { name: 'Write', input: { file_path, content } };
}

export function edit(file_path: string, old_string: string, new_string: string): Call {
  return { name: 'Edit', input: { file_path, old_string, new_string } };
}

/** Delegates to one of the plugin's agents, in the foreground unless `more` says otherwise. */
export function agent(name: string, prompt: string, more: Record<string, unknown> = {}): Call {
  return {
    name: 'Agent',
    input: { subagent_type: `agent-swarm:${name}`, description: name, prompt, run_in_background: false, ...more },
  };
}

export function tool(name: string, input: Record<string, unknown>): Call {
  return { name, input };
}

/** The model's AskUserQuestion. By default it is the cue for the plugin's own wording. */
export function ask(question = 'swarm checkpoint', more: Record<string, unknown> = {}): Call {
  const options = ['Approve', 'Not yet'].map((label) => ({ label, description: label }));
  return tool('AskUserQuestion', { questions: [{ question, header: 'Plan', multiSelect: false, options }], ...more });
}
