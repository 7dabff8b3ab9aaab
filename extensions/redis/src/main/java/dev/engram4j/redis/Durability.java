package dev.engram4j.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.List;
import redis.clients.jedis.Jedis;

/**
 * Waits until an erasure is on the replicas and the disk, which no other write does.
 *
 * @param flushesLate whether the server answers before it has flushed its log
 */
record Durability(RedisLocation location, boolean flushesLate, Duration patience) {

  /** Waits for what this connection has written, and returns that write's reply. */
  Object await(Jedis jedis, Object reply) {
    long millis = Math.max(1, patience.toMillis());
    int replicas = ServerSettings.replicas(jedis);
    if (replicas > 0 && jedis.waitReplicas(replicas, millis) < replicas) {
      throw unconfirmed("a replica");
    }
    if (flushesLate) {
      // Redis has this command from 7.2 on.
      ServerSettings.ifAllowed(
          () -> {
            Object flushed =
                jedis.sendCommand(() -> "WAITAOF".getBytes(UTF_8), "1", "0", Long.toString(millis));
            if (((List<?>) flushed).get(0).equals(0L)) {
              throw unconfirmed("its disk");
            }
          });
    }
    return reply;
  }

  private EngramException unconfirmed(String by) {
    return EngramException.retryable(
        "Redis at %s has an erasure, but %s has not confirmed it in %s ms. Try again."
            .formatted(location, by, patience.toMillis()),
        null);
  }
}
