import { check, string } from '../base/schemas';
import { callNative } from '../runtime/addon';

/** Every instruction set that halfbox has kernels for, fastest first. */
export function instructionSets(): { name: string; supported: boolean }[] {
  return callNative((native) => native.instructionSets());
}

export function getInstructionSet(): string {
  return callNative((native) => native.getInstructionSet());
}

/** Forces an instruction set for the whole process, as HALFBOX_INSTRUCTION_SET does at start-up. */
export function setInstructionSet(name: string): void {
  callNative((native) => native.setInstructionSet(check('the instruction set', string, name)));
}
