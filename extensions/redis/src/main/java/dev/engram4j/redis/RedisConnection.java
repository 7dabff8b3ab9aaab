package dev.engram4j.redis;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * One connection, made on first use and used by one thread at a time. A timer closes its socket at
 * a request's deadline, since nothing else ends a write to a peer that has stopped reading.
 */
final class RedisConnection implements AutoCloseable {
  /** Firewalls forget idle connections, and the next request on one would wait in vain. */
  private static final long MAX_IDLE_NANOS = MINUTES.toNanos(1);

  private final RedisLocation location;
  private final Socket socket = new Socket();
  private @Nullable Jedis jedis;
  private long lastUsed;

  RedisConnection(RedisLocation location) {
    this.location = location;
  }

  /** Runs a request until a time of {@link System#nanoTime}. Any failure closes the connection. */
  <T> T run(Function<Jedis, T> request, long deadline) {
    CompletableFuture<Boolean> succeeded = new CompletableFuture<>();
    var unused =
        succeeded
            .completeOnTimeout(false, deadline - System.nanoTime(), NANOSECONDS)
            .thenAccept(
                inTime -> {
                  if (!inTime) {
                    close();
                  }
                });
    try {
      if (jedis == null) {
        jedis = logIn();
      }
      T reply = request.apply(jedis);
      lastUsed = System.nanoTime();
      succeeded.complete(true);
      return reply;
    } finally {
      succeeded.complete(false);
    }
  }

  boolean isOpen() {
    return !socket.isClosed();
  }

  boolean isStale() {
    return System.nanoTime() - lastUsed > MAX_IDLE_NANOS;
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // Nothing more is sent or read on it either way.
    }
  }

  /**
   * Uses no client configuration, whose defaults differ among the Jedis versions of Spring Boot.
   */
  private Jedis logIn() {
    Jedis client = new Jedis(this::connect);
    if (location.user() != null) {
      client.auth(location.user(), location.password());
    } else if (location.password() != null) {
      client.auth(location.password());
    }
    if (location.database() != 0) {
      client.select(location.database());
    }
    return client;
  }

  private Socket connect() {
    try {
      socket.setTcpNoDelay(true);
      socket.connect(new InetSocketAddress(location.host(), location.port()));
      return location.tls() ? secured() : socket;
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new JedisConnectionException(e);
    }
  }

  private Socket secured() throws IOException, NoSuchAlgorithmException {
    SSLSocket tls =
        (SSLSocket)
            SSLContext.getDefault()
                .getSocketFactory()
                .createSocket(socket, location.host(), location.port(), /* autoClose= */ true);
    SSLParameters parameters = tls.getSSLParameters();
    // Without this, a trusted certificate for any other host would do.
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tls.setSSLParameters(parameters);
    tls.startHandshake();
    return tls;
  }
}
