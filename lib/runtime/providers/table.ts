import { cpu } from './cpu';
import { cuda } from './cuda';
import type { Provider } from './provider';

/** Of those that a session lists, the first here runs the model, and the CPU takes what it leaves. */
export const PROVIDERS: readonly Provider[] = [cuda, cpu];
