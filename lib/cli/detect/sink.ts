export interface Sink {
  /** Settles once the text is taken, so that a slow reader slows the work. */
  write(text: string, name?: string): Promise<void>;
  /** Ends the output. `supersedes` says whether it should take the place of earlier results. */
  close?(supersedes: boolean): Promise<void>;
}
