import { Command } from 'commander';
import { cpus } from 'node:os';
import { getInstructionSet } from '../api/instruction-sets';
import { printable } from '../base/printable';
import { chooseDevice } from '../runtime/providers/device';
import { type DeviceReport, surveyDevices } from '../runtime/survey';
import { formatTable, oneLine, printJson } from './output';

function detailsOf({ device, status, adapters, fp16, error }: DeviceReport): string[] {
  if (status === 'absent') return [`only on ${chooseDevice(device).provider.systems}`];
  if (device === 'cpu') return [`${cpus()[0]?.model ?? 'unknown'}, ${getInstructionSet()}`];
  return [
    ...adapters.map(({ name, isSoftware }) => printable(name) + (isSoftware ? ', software' : '')),
    ...(fp16 === false ? ['no fp16, so models run in fp32'] : []),
    ...(error?.trim().split('\n').map(oneLine) ?? []),
  ];
}

async function run({ json }: { json?: boolean }): Promise<void> {
  const devices = await surveyDevices();
  const auto = devices.find(({ status }) => status === 'ready')?.device ?? 'cpu';
  if (json) return printJson({ auto, devices });
  const rows = devices.flatMap((report) => {
    const [first = '', ...more] = detailsOf(report);
    return [[report.device, report.status, first], ...more.map((line) => ['', '', line])];
  });
  for (const line of formatTable(rows, 3)) console.log(line.trimEnd());
  console.log(`\n--device auto tries ${auto} first.`);
}

export function devicesCommand(): Command {
  return new Command('devices')
    .description('show which devices work on this machine')
    .option('--json', 'print JSON')
    .action(run);
}
