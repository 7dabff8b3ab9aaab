package dev.engram4j.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Runs requests on a few shared connections. Waiting, connecting, sending and repeating share one
 * timeout, where Jedis's own pool would give each its own and none to sending.
 */
final class RedisConnections implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 8;

  private final RedisLocation location;
  private final Duration timeout;
  private final Semaphore permits = new Semaphore(MAX_CONNECTIONS, /* fair= */ true);
  private final Deque<RedisConnection> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean isClosed;

  RedisConnections(RedisLocation location, Duration timeout) {
    this.location = location;
    this.timeout = timeout;
  }

  /** Runs a request, which must be safe to repeat. */
  <T> T call(Function<Jedis, T> request) {
    if (isClosed) {
      throw EngramException.permanent("The store at " + location + " is closed.", null);
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    acquirePermit();
    try {
      return attempt(takeIdle(), request, deadline);
    } finally {
      permits.release();
      if (isClosed) {
        closeIdle();
      }
    }
  }

  @Override
  public void close() {
    isClosed = true;
    closeIdle();
  }

  private <T> T attempt(@Nullable RedisConnection used, Function<Jedis, T> request, long deadline) {
    RedisConnection connection = used != null ? used : new RedisConnection(location);
    try {
      return connection.run(request, deadline);
    } catch (JedisException e) {
      if (RedisFailures.callsForNewConnection(e)) {
        // A restart, a failover or a firewall takes every connection, not just this one.
        closeIdle();
        if (deadline - System.nanoTime() <= 0) {
          throw RedisFailures.timeout(location, timeout);
        }
        if (used != null) {
          return attempt(null, request, deadline);
        }
      }
      throw RedisFailures.of(location, e);
    } finally {
      if (connection.isOpen()) {
        idle.push(connection);
      }
    }
  }

  private void acquirePermit() {
    try {
      if (!permits.tryAcquire(timeout.toNanos(), NANOSECONDS)) {
        throw RedisFailures.timeout(location, timeout);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw EngramException.retryable(
          "Interrupted while waiting for Redis at " + location + ".", e);
    }
  }

  private @Nullable RedisConnection takeIdle() {
    RedisConnection connection = idle.poll();
    while (connection != null && connection.isStale()) {
      connection.close();
      connection = idle.poll();
    }
    return connection;
  }

  private void closeIdle() {
    for (RedisConnection connection = idle.poll(); connection != null; connection = idle.poll()) {
      connection.close();
    }
  }
}
