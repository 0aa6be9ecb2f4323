// A family whose head is raw: it says which convolutions it expects, and gives a description.
import { codeOf } from '../../base/errors';
import type { LevelsHead, LevelsPart } from '../../base/types';
import { findRawLevels, type Level, type Piece } from '../../graph/analysis/raw-outputs';
import type { Head } from '../../tasks/head';
import { type Evidence, type Family, ifTrusted, matchBy } from '../family';
import { fitLevels } from './fit';

/** One piece for each level, all in the same role. */
export type Branch = readonly [Piece, ...Piece[]];

export interface Reading extends Pick<Head, 'labels' | 'warnings' | 'input'> {
  head: Omit<LevelsHead, 'layout' | 'strides' | 'order'>;
  /** What vouches for it, as a sentence. Without one, only the family option chooses it. */
  reason: string | undefined;
}

type PieceTest = (piece: Piece, level: number) => boolean;

export const withChannels =
  (channels: number | readonly number[]): PieceTest =>
  (piece, level) =>
    piece.channels === (typeof channels === 'number' ? channels : channels[level]);

export const anyPiece: PieceTest = () => true;

/** Gives each test the first piece of each level that passes it. No piece may be left over. */
export function branchesOf<const Tests extends readonly PieceTest[]>(
  levels: readonly Level[],
  ...tests: Tests
): { [Role in keyof Tests]: Branch } | undefined {
  const left = levels.map(({ pieces }) => [...pieces]);
  if (left.some(({ length }) => length !== tests.length)) return undefined;
  const branches = tests.map((test) =>
    left.flatMap((pieces, level) => {
      const index = pieces.findIndex((piece) => test(piece, level));
      return index < 0 ? [] : pieces.splice(index, 1);
    }),
  );
  const isUniform = (branch: Piece[]): boolean =>
    branch.length === levels.length &&
    branch.every(
      ({ start, activation }) => start === branch[0]!.start && activation === branch[0]!.activation,
    );
  return branches.every(isUniform) ? (branches as { [Role in keyof Tests]: Branch }) : undefined;
}

export const isRaw = (...branches: (Branch | undefined)[]): boolean =>
  branches.every((branch) => !branch || branch[0].activation === 'none');

/** `offset` counts from the branch's first channel. */
export function partOf(branch: Branch, offset = 0): LevelsPart {
  const outputs = branch.map(({ output }) => output);
  const start = branch[0].start + offset;
  return {
    output: new Set(outputs).size === 1 ? outputs[0] : outputs,
    ...(start > 0 && { start }),
  };
}

/** The same for values from 0 to 1, which exports give with or without their activation. */
export const scoresOf = (
  branch: Branch,
  offset = 0,
  activation: LevelsPart['activation'] = 'sigmoid',
): LevelsPart => ({
  ...partOf(branch, offset),
  ...(isRaw(branch) && { activation }),
});

export const hasStrides = (levels: readonly Level[], ...strides: number[]): boolean =>
  levels.map(({ stride }) => stride).join() === strides.join();

export function assumed(what: string, family: string, field: string): string {
  const option = `family: { extends: '${family}', head: { ${field} } }`;
  return `The file does not hold its ${what}, so the authors' defaults are used. If it was trained with others, set ${option}.`;
}

export function levelsFamily({
  read,
  ...family
}: Omit<Family, 'match'> & {
  read: (levels: readonly Level[], evidence: Evidence) => Reading | undefined;
}): Family {
  return {
    ...family,
    match(evidence) {
      const levels = findRawLevels(evidence.scope) ?? [];
      const [order, ...others] = new Set(
        levels.flatMap(({ pieces }) => pieces.map((p) => p.order)),
      );
      const reading = order && others.length === 0 ? read(levels, evidence) : undefined;
      if (!order || !reading) return undefined;
      const { head: fields, reason, ...extras } = reading;
      const strides = levels.map(({ stride }) => stride);
      try {
        const head = {
          ...fitLevels(evidence, { layout: 'levels', strides, order, ...fields }),
          ...extras,
        };
        return reason ? matchBy('structure', head, reason) : ifTrusted(evidence, head);
      } catch (error) {
        // The declared shapes contradict what the convolutions suggest.
        if (codeOf(error) === 'INVALID_ARGUMENT') return undefined;
        throw error;
      }
    },
  };
}
