import type { Device, GraphOptions } from '../../base/types';

export interface DeviceGraphOptions extends GraphOptions {
  device?: Device;
}
