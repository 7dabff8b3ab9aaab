package dev.engram4j.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.engram4j.EngramException;
import dev.engram4j.internal.admin.Merges;
import dev.engram4j.internal.journal.OwnerCache;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats the erasures and merges that the store has lost, also for owners that nobody asks for. It
 * looks after an outage and after any loss. A restore may cause neither to be noticed, so it also
 * watches the latest erasure and merge, which a store that goes back in time loses first.
 */
final class Recovery {
  private static final Logger log = LoggerFactory.getLogger(Recovery.class);
  private static final long PAUSE_SECONDS = 5;

  /** After this many pauses without use it leaves the store alone, which may then go to sleep. */
  private static final int IDLE_PAUSES = 720;

  private final OwnerCache owners;
  private final Merges merges;
  private final Runnable admit;
  private final Executor executor;
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicInteger idlePauses = new AtomicInteger();
  private volatile boolean isOwed;

  /** Takes what writes the manifest if that is missing. */
  Recovery(OwnerCache owners, Merges merges, Runnable admit, Executor executor) {
    this.owners = owners;
    this.merges = merges;
    this.admit = admit;
    this.executor = executor;
  }

  /** Looks for losses every few seconds from now on. A file is not replaced while it is open. */
  void watch() {
    if (!owners.isClosed()) {
      CompletableFuture.delayedExecutor(PAUSE_SECONDS, SECONDS, Runnable::run).execute(this::tick);
    }
  }

  /** Has everything checked in the background. */
  void request() {
    isOwed = true;
    start();
  }

  /** Repeats on this thread what the store is found to have lost. */
  void check() {
    if (isOwed || owners.hasLostLatestErasure() || merges.hasLostLatest()) {
      isOwed = false;
      try {
        admit.run();
        owners.repeatLostErasures();
        merges.repeatLost();
      } catch (EngramException e) {
        isOwed |= e.isRetryable();
        throw e;
      }
    }
  }

  private void tick() {
    int idle = owners.wasUsed() ? idlePauses.updateAndGet(any -> 0) : idlePauses.incrementAndGet();
    if (isOwed || (idle < IDLE_PAUSES && owners.store().isRemote())) {
      start();
    }
    watch();
  }

  /** Runs one check at a time, and one more if another was asked for meanwhile. */
  private void start() {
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
        owners.requireOpen();
        check();
      } catch (EngramException e) {
        if (!e.isRetryable()) {
          log.warn("An erasure that the store has lost could not be repeated. {}", e.getMessage());
        }
      } catch (IllegalStateException e) {
        log.debug("The memory is closed, or a merge that was lost cannot be made now.", e);
      }
    }
  }
}
