package dev.engram4j.redis;

import dev.engram4j.EngramException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Words the client's failures for the application, and says which of them may pass. */
final class RedisFailures {
  // Before Redis 7, an error inside a script has its code in the middle of the reply.
  private static final Pattern PASSING =
      Pattern.compile(
          "\\b(LOADING|READONLY|OOM|MISCONF|BUSY|MASTERDOWN|NOREPLICAS|max number of clients)\\b");
  private static final Pattern NOT_PRIMARY = Pattern.compile("\\b(READONLY|MASTERDOWN)\\b");
  private static final Pattern LOGIN = Pattern.compile("\\b(NOAUTH|WRONGPASS|AUTH)\\b");
  private static final Pattern CLUSTER = Pattern.compile("\\b(MOVED|CROSSSLOT|CLUSTERDOWN)\\b");

  private RedisFailures() {}

  /** Returns whether the connection is broken or leads to the wrong server. */
  static boolean callsForNewConnection(JedisException failure) {
    return !(failure instanceof JedisDataException) || NOT_PRIMARY.matcher(reply(failure)).find();
  }

  static EngramException timeout(RedisLocation location, Duration timeout) {
    return EngramException.retryable(
        "Redis at %s did not answer within the store timeout of %s ms."
            .formatted(location, timeout.toMillis()),
        null);
  }

  static EngramException of(RedisLocation location, JedisException failure) {
    return failure instanceof JedisDataException
        ? refusal(location, reply(failure))
        : unreachable(location, failure);
  }

  private static EngramException unreachable(RedisLocation location, JedisException failure) {
    boolean isDistrusted =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(CertificateException.class::isInstance);
    String start = "Could not reach Redis at " + location + ": ";
    return isDistrusted
        ? EngramException.permanent(
            start + "its certificate is not for this host, or the JVM does not trust it.", failure)
        : EngramException.retryable(start + failure.getMessage(), failure);
  }

  /** Leaves the client's exception out, since it holds the whole reply. */
  private static EngramException refusal(RedisLocation location, String reply) {
    String message = "Redis at " + location + " answered \"" + reply + "\".";
    if (PASSING.matcher(reply).find()) {
      return EngramException.retryable(message, null);
    }
    if (LOGIN.matcher(reply).find()) {
      message += " Check the user, and the password or the store token.";
    } else if (CLUSTER.matcher(reply).find()) {
      message += " Redis Cluster is not supported.";
    }
    return EngramException.permanent(message, null);
  }

  /** A server that lacks a command repeats its arguments, which may be a password or a memory. */
  private static String reply(JedisException failure) {
    return String.valueOf(failure.getMessage()).replaceFirst("(?s)(, with args| script: ).*", "");
  }
}
