import type { Command } from 'commander';

/** The flags of every command that prepares a model, but for --precision, whose default differs. */
export function addGraphFlags(command: Command): Command {
  return command
    .option('--kernels <name>', 'auto, all or none (default: auto)')
    .option('--legacy-resize <name>', 'onnx, pytorch or pytorch-align-corners (default: onnx)')
    .option('--device <name>', 'cpu, auto, or a GPU that "halfbox devices" lists (default: cpu)');
}

export const PRECISION_FLAG = [
  '--precision <name>',
  "fp16 or fp32 (default: the file's own)",
] as const;
