import { Command } from 'commander';
import { codeOf, HalfboxError, messageOf } from '../base/errors';
import { benchCommand } from './bench/command';
import { convertCommand } from './convert';
import { detectCommand } from './detect/command';
import { evalCommand } from './eval';
import { inspectCommand } from './inspect/command';
import { printError } from './output';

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
  const program = new Command('halfbox')
    .description('Run ONNX object detectors.')
    .version(version)
    .addCommand(detectCommand())
    .addCommand(evalCommand())
    .addCommand(inspectCommand())
    .addCommand(convertCommand())
    .addCommand(benchCommand());
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof HalfboxError)) throw error;
    printError(error);
  }
}
