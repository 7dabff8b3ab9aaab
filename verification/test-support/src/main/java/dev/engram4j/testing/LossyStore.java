package dev.engram4j.testing;

import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A real store that can lose writes, whatever its kind. It logs every write, and on a failover
 * replays some of them into a fresh store, which takes over as a replica that is behind would.
 */
public final class LossyStore implements AutoCloseable {
  /** A write that succeeded. {@code slot} is that of an append, and otherwise 0. */
  public record Write(String method, String journal, long slot, Consumer<Store> replay) {}

  private final Supplier<Store> fresh;
  private final List<Store> opened = new ArrayList<>();
  private final ReadWriteLock failingOver = new ReentrantReadWriteLock();
  private List<Write> log = new ArrayList<>();
  private Store primary;

  public LossyStore(Supplier<Store> fresh) {
    this.fresh = fresh;
    primary = fresh.get();
    opened.add(primary);
  }

  /**
   * Returns the store as instances use it. It has no catalog, and its {@code close} does nothing.
   */
  public Store store() {
    Store switching =
        (Store)
            Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class, StoreExtras.class},
                (proxy, method, arguments) ->
                    method.getName().equals("forErasure") ? proxy : call(method, arguments));
    return Intercepted.store(switching, Optional.empty(), (method, arguments, call) -> call.get());
  }

  /** Returns the number of writes so far, as a point to go back to. */
  public synchronized int writes() {
    return log.size();
  }

  /** Loses every write after a point, except those that {@code stays}. */
  public void loseAfter(int writes, Predicate<Write> stays) {
    AtomicInteger index = new AtomicInteger();
    failOver(write -> index.getAndIncrement() < writes || stays.test(write));
  }

  /** Loses the commits of a journal in a range of slots, and nothing else. */
  public void loseCommits(String journal, long first, long last) {
    failOver(
        write ->
            !(write.journal().equals(journal) && write.slot() >= first && write.slot() <= last));
  }

  @Override
  public void close() {
    opened.forEach(Store::close);
  }

  private void failOver(Predicate<Write> stays) {
    failingOver.writeLock().lock();
    try {
      log = new ArrayList<>(log.stream().filter(stays).toList());
      primary = fresh.get();
      opened.add(primary);
      log.forEach(write -> write.replay().accept(primary));
    } finally {
      failingOver.writeLock().unlock();
    }
  }

  private Object call(Method method, Object[] arguments) {
    failingOver.readLock().lock();
    try {
      if (!Set.of("append", "appendAll", "overwrite", "putBlobs", "deleteBlobs")
          .contains(method.getName())) {
        return Intercepted.invoke(primary, method, arguments);
      }
      synchronized (this) {
        Object result = Intercepted.invoke(primary, method, arguments);
        String journal = (String) arguments[0];
        if (result == null) {
          log.add(
              new Write(
                  method.getName(),
                  journal,
                  0,
                  store -> Intercepted.invoke(store, method, arguments)));
        } else if (result.equals(true)) {
          long slot =
              arguments[1] instanceof Position after ? after.sequence() + 1 : (long) arguments[1];
          log.add(
              new Write(
                  "append",
                  journal,
                  slot,
                  store -> store.append(journal, slot, (byte[]) arguments[2])));
        }
        return result;
      }
    } finally {
      failingOver.readLock().unlock();
    }
  }
}
