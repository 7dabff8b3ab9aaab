package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A database's sessions, opened on demand and lent in order of arrival. */
final class SessionPool {
  private static final Logger log = LoggerFactory.getLogger(SessionPool.class);
  private static final Duration GRACE = Duration.ofMillis(500);

  /** Opens sessions in auto-commit mode. */
  @FunctionalInterface
  interface Connector {
    Session connect(CallDeadline deadline) throws SQLException;

    default void close() {}
  }

  private record IdleSession(Session session, long since) {}

  private final Connector connector;
  private final int size;
  private final Semaphore permits;
  private final @Nullable Duration maxIdle;

  /** The most recently used comes first, so that those which a lighter load leaves over age. */
  private final Deque<IdleSession> idle = new ConcurrentLinkedDeque<>();

  private final AtomicBoolean retirementScheduled = new AtomicBoolean();
  private volatile boolean closed;

  /**
   * Makes a pool that closes a session once it has been unused for {@code maxIdle}. With null it
   * keeps them while they work. With zero it keeps none, which suits those of another pool.
   */
  SessionPool(Connector connector, int size, @Nullable Duration maxIdle) {
    this.connector = connector;
    this.size = size;
    this.permits = new Semaphore(size, true);
    this.maxIdle = maxIdle;
  }

  /** Lends a session. One whose work failed is closed, which rolls back what it left open. */
  <T> T use(CallDeadline deadline, Database.Work<T> work) throws SQLException {
    acquire(deadline);
    Session session = null;
    try {
      IdleSession reused = idle.pollFirst();
      session = reused != null ? reused.session() : connector.connect(deadline);
      T result = work.run(session);
      if (!Duration.ZERO.equals(maxIdle)) {
        idle.addFirst(new IdleSession(session, System.nanoTime()));
        session = null;
        scheduleRetirement();
      }
      return result;
    } finally {
      if (session != null) {
        discard(session);
      }
      if (closed) {
        discardIdle();
      }
      permits.release();
    }
  }

  /** Closes the sessions that are not in use, such as after a restart of their server. */
  void discardIdle() {
    for (IdleSession unused = idle.poll(); unused != null; unused = idle.poll()) {
      discard(unused.session());
    }
  }

  /** Waits a moment for the sessions that are lent: SQLite's file is whole once the last closes. */
  void close() {
    closed = true;
    try {
      if (permits.tryAcquire(size, GRACE.toNanos(), NANOSECONDS)) {
        permits.release(size);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    discardIdle();
    connector.close();
  }

  private void acquire(CallDeadline deadline) throws SQLException {
    try {
      if (!permits.tryAcquire(deadline.nanosLeft(), NANOSECONDS)) {
        throw new SQLTimeoutException("No connection came free in " + deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLTimeoutException("Interrupted while waiting for a connection", e);
    }
  }

  /** Sets one timer, for the connection that has been idle longest. An empty pool has none. */
  private void scheduleRetirement() {
    IdleSession oldest = idle.peekLast();
    if (maxIdle != null && oldest != null && retirementScheduled.compareAndSet(false, true)) {
      long limit = maxIdle.toNanos();
      CompletableFuture.delayedExecutor(oldest.since() + limit - System.nanoTime(), NANOSECONDS)
          .execute(() -> retire(limit));
    }
  }

  private void retire(long maxIdleNanos) {
    for (IdleSession unused : List.copyOf(idle)) {
      // The removal fails if a caller has just taken it.
      if (System.nanoTime() - unused.since() >= maxIdleNanos && idle.remove(unused)) {
        discard(unused.session());
      }
    }
    retirementScheduled.set(false);
    scheduleRetirement();
  }

  static void discard(Session session) {
    try {
      session.close();
    } catch (SQLException e) {
      log.debug("A connection failed to close", e);
    }
  }
}
