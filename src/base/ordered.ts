/** While one item is slow, only so many rounds of later ones may wait behind it. */
const LOOK_AHEAD_ROUNDS = 16;

/**
 * Works on `jobs` items at a time and delivers the results in the items' order, each as soon as its turn has come.
 * The first failure ends it at once, even while it waits for an item. The caller stops what is still running.
 */
export async function forEachInOrder<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  jobs: number,
  work: (item: Item) => Promise<Result>,
  deliver: (result: Result) => void | Promise<void>,
): Promise<void> {
  const failed = Promise.withResolvers<never>();
  const deliveries: Promise<void>[] = [];
  let hasFailed = false;
  let running = 0;
  let onFreeSlot = (): void => {};

  function fail(error: unknown): void {
    hasFailed = true;
    failed.reject(error);
  }

  async function feed(): Promise<void> {
    try {
      for await (const item of items) {
        if (hasFailed) return;
        running++;
        const result = work(item);
        result.catch(fail).finally(() => {
          running--;
          onFreeSlot();
        });
        const delivery = Promise.all([result, deliveries.at(-1)]).then(([value]) => deliver(value));
        delivery.catch(fail);
        deliveries.push(delivery);
        if (deliveries.length > (jobs - 1) * LOOK_AHEAD_ROUNDS) await deliveries.shift();
        while (running >= jobs) await new Promise<void>((resolve) => (onFreeSlot = resolve));
      }
    } finally {
      // What was read before a fault in the items is still delivered.
      await deliveries.at(-1);
    }
  }

  await Promise.race([feed(), failed.promise]);
}
