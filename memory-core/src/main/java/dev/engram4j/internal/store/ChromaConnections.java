package dev.engram4j.internal.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/**
 * The open connections to one server, which are dropped together when one of them fails.
 *
 * <p>What kills one connection, such as a firewall that forgets it or a load balancer that moves,
 * kills the others too, and finding that out one by one would cost a timeout each. The JDK's client
 * cannot empty its pool, so the client is replaced. The old one finishes its requests, and ends
 * once it is unreachable.
 */
final class ChromaConnections {
  private final Duration betweenDrops;

  @GuardedBy("this")
  private HttpClient client = newClient();

  /** Whether the client has had an answer, and so may have connections to drop. */
  @GuardedBy("this")
  private boolean connected;

  @GuardedBy("this")
  private long keptUntil = System.nanoTime();

  /** Takes the least time between two drops, since each new client has threads of its own. */
  ChromaConnections(Duration betweenDrops) {
    this.betweenDrops = betweenDrops;
  }

  HttpResponse<byte[]> send(HttpRequest.Builder request, CallDeadline deadline)
      throws IOException, InterruptedException {
    HttpClient used = current();
    try {
      request.timeout(Duration.ofMillis(deadline.millisLeft()));
      HttpResponse<byte[]> response = used.send(request.build(), head -> new TimedBody(deadline));
      answered(used);
      return response;
    } catch (IOException e) {
      failed(used);
      throw e;
    }
  }

  private synchronized HttpClient current() {
    return client;
  }

  private synchronized void answered(HttpClient used) {
    connected |= used.equals(client);
  }

  private synchronized void failed(HttpClient used) {
    if (used.equals(client) && connected && System.nanoTime() - keptUntil >= 0) {
      client = newClient();
      connected = false;
      keptUntil = System.nanoTime() + betweenDrops.toNanos();
    }
  }

  private static HttpClient newClient() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }
}
