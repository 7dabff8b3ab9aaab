package dev.engram4j.internal.engine;

import dev.engram4j.EngramException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the whole store once it has been down or has lost writes, since it may have come back from
 * a backup, or empty. One check runs at a time, and is tried again until it succeeds.
 */
final class Recovery {
  private static final Logger log = LoggerFactory.getLogger(Recovery.class);
  private static final long PAUSE_SECONDS = 5;

  private final Runnable check;
  private final Executor executor;
  private final AtomicInteger requests = new AtomicInteger();

  Recovery(Runnable check, Executor executor) {
    this.check = check;
    this.executor = executor;
  }

  void request() {
    if (requests.getAndIncrement() == 0) {
      try {
        executor.execute(this::run);
      } catch (RejectedExecutionException closed) {
        requests.set(0);
      }
    }
  }

  private void run() {
    for (int seen = requests.get(); seen > 0; seen = requests.addAndGet(-seen)) {
      try {
        check.run();
      } catch (EngramException e) {
        log.warn("The store could not be checked for lost erasures. {}", e.getMessage());
        if (e.isRetryable()) {
          CompletableFuture.delayedExecutor(PAUSE_SECONDS, TimeUnit.SECONDS, Runnable::run)
              .execute(this::request);
        }
      } catch (IllegalStateException closed) {
        return;
      }
    }
  }
}
