export interface Finding {
  /** `absent`: only some suites need it. `failed`: runs will not work until it is fixed. */
  status: 'ok' | 'absent' | 'failed';
  detail: string;
  fix?: string;
}

export interface Check extends Finding {
  name: string;
}

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
