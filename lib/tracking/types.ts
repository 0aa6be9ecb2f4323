export interface TrackerOptions {
  /** Gives the time step when `update` gets no time. The default is 30. */
  fps?: number;
  /** How long an unseen object keeps its id. The default is 2. */
  maxAgeSeconds?: number;
  /** The least score that can start a track. The default is 0.25. */
  startScore?: number;
}

export interface CounterOptions {
  /** The point of a box that counts: its centre (the default), or the middle of its lower edge. */
  anchor?: 'center' | 'bottom';
  /** Gives the time step when `update` gets no time. The default is 30. */
  fps?: number;
  /** How long an unseen track is remembered. The default is 60 for a line, and 2 for a zone. */
  maxAgeSeconds?: number;
}

export interface LineCounts {
  in: number;
  out: number;
}

export interface LineEvent {
  trackId: number;
  label: string;
  direction: 'in' | 'out';
}

export interface ZoneCounts {
  enter: number;
  exit: number;
}

export interface ZoneEvent {
  trackId: number;
  label: string;
  type: 'enter' | 'exit';
  /** On an exit, the length of the stay. */
  seconds?: number;
}

export interface Occupant {
  trackId: number;
  label: string;
  /** The length of the stay so far. */
  seconds: number;
}
