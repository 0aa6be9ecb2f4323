import { Command } from 'commander';
import { codeOf, HalfboxError, messageOf } from '../base/errors';
import type * as Bench from './bench/command';
import type * as Convert from './convert/command';
import type * as Detect from './detect/command';
import type * as Devices from './devices';
import type * as Eval from './eval';
import type * as Inspect from './inspect/command';
import { printError } from './output';

/* eslint-disable @typescript-eslint/no-require-imports -- a command loads only its own code */
const COMMANDS: Record<string, () => Command> = {
  detect: () => (require('./detect/command') as typeof Detect).detectCommand(),
  eval: () => (require('./eval') as typeof Eval).evalCommand(),
  inspect: () => (require('./inspect/command') as typeof Inspect).inspectCommand(),
  convert: () => (require('./convert/command') as typeof Convert).convertCommand(),
  bench: () => (require('./bench/command') as typeof Bench).benchCommand(),
  devices: () => (require('./devices') as typeof Devices).devicesCommand(),
};
/* eslint-enable @typescript-eslint/no-require-imports */

/** The help, and the suggestion for a misspelt name, need them all. */
function commandsFor(name = ''): Command[] {
  const makers = Object.hasOwn(COMMANDS, name) ? [COMMANDS[name]!] : Object.values(COMMANDS);
  return makers.map((make) => make());
}

export async function main(argv: string[]): Promise<void> {
  process.stdout.on('error', (error) => {
    // A closed pipe means that the reader, such as `head`, has all that it wants.
    if (codeOf(error) !== 'EPIPE') {
      printError(
        new HalfboxError('FILE_UNWRITABLE', `Cannot write the output: ${messageOf(error)}`),
      );
    }
    process.exit();
  });
  // A log line that is lost is no reason to lose the results.
  process.stderr.on('error', () => undefined);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it lies outside the sources
  const { version } = require('../../package.json') as { version: string };
  const program = new Command('halfbox').description('Run ONNX object detectors.').version(version);
  for (const command of commandsFor(argv[2])) program.addCommand(command);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof HalfboxError)) throw error;
    printError(error);
  }
}
