package dev.engram4j.internal.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.engram4j.spi.MemoryListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notifies the application's listeners, on threads of its own. A caller waits for them only
 * briefly, and not at all for one that is still busy with an earlier event, so none can fail or
 * stall a call.
 */
public final class Listeners implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Listeners.class);
  private static final Duration PATIENCE = Duration.ofMillis(250);
  private static final int MAX_THREADS = 256;

  /** A listener with this many overdue calls misses further events. */
  private static final int MAX_OVERDUE = 8;

  private record Subscriber(MemoryListener listener, AtomicInteger overdue) {}

  private final List<Subscriber> subscribers;
  private final ExecutorService threads = Daemons.pool("listener", MAX_THREADS);

  public Listeners(List<MemoryListener> listeners) {
    subscribers =
        listeners.stream().map(listener -> new Subscriber(listener, new AtomicInteger())).toList();
  }

  public void tell(Consumer<MemoryListener> event) {
    for (Subscriber subscriber : subscribers) {
      if (subscriber.overdue().get() < MAX_OVERDUE) {
        tell(subscriber, event);
      }
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void tell(Subscriber subscriber, Consumer<MemoryListener> event) {
    String name = subscriber.listener().getClass().getName();
    CompletableFuture<Void> told = new CompletableFuture<>();
    try {
      told = CompletableFuture.runAsync(() -> event.accept(subscriber.listener()), threads);
      told.get(subscriber.overdue().get() == 0 ? PATIENCE.toNanos() : 0, NANOSECONDS);
    } catch (ExecutionException e) {
      log.warn("The listener {} failed.", name, e.getCause());
    } catch (TimeoutException e) {
      if (subscriber.overdue().incrementAndGet() == MAX_OVERDUE) {
        log.warn("The listener {} hangs, and misses events until it returns.", name);
      }
      var unused = told.whenComplete((done, failure) -> subscriber.overdue().decrementAndGet());
    } catch (RejectedExecutionException e) {
      log.debug("The listener {} missed an event.", name, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
