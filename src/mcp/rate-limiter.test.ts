import { expect, test } from 'vitest';
import { RateLimiter } from './rate-limiter.ts';

test.each([
  ['core', 100],
  ['delegation', 50],
  ['analysis', 20],
])('%s tools take %i calls a minute, and one more at the time given', (rate, limit) => {
  const limiter = new RateLimiter();
  for (let call = 0; call < limit; call++) expect(limiter.take(rate, call * 10).granted).toBe(true);
  expect(limiter.take(rate, 15_000)).toEqual({ granted: false, limit, remaining: 0, resetMs: 45_000 });
  expect([limiter.take(rate, 60_000).granted, limiter.take(rate, 60_000).granted]).toEqual([true, false]);
});

test('each class is counted apart', () => {
  const limiter = new RateLimiter();
  limiter.take('analysis');
  expect(limiter.take('core').remaining).toBe(99);
});
