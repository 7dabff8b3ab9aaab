package dev.engram4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.spi.store.StoreOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * JSON over HTTP to one Chroma server. Every request that we send is safe to repeat, so each is
 * retried with backoff, and all its attempts together get one timeout. A server that fails gets a
 * few attempts; one that only limits our rate gets as many as that time allows.
 */
final class ChromaHttp {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int TOO_MANY_REQUESTS = 429;
  private static final Set<Integer> PASSING = Set.of(408, TOO_MANY_REQUESTS, 500, 502, 503, 504);
  private static final int MAX_FAILURES = 6;
  private static final long FIRST_PAUSE_NANOS = 20_000_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;
  // Chroma Cloud allows ten reads and ten writes at a time.
  private static final int CONCURRENT_REQUESTS = 10;
  private static final int QUOTED_CHARS = 300;

  private final ChromaLocation location;
  private final @Nullable String token;
  private final Duration timeout;
  private final ChromaConnections connections;
  private final Semaphore reads = new Semaphore(CONCURRENT_REQUESTS, true);
  private final Semaphore writes = new Semaphore(CONCURRENT_REQUESTS, true);
  private volatile boolean closed;

  ChromaHttp(ChromaLocation location, StoreOptions options) {
    this.location = location;
    this.token = location.token() != null ? location.token() : options.token().orElse(null);
    if (token != null && !token.matches("[!-~]+")) {
      throw new IllegalArgumentException(
          "The Chroma token must be printable ASCII with no spaces.");
    }
    this.timeout = options.timeout();
    this.connections = new ChromaConnections(timeout.dividedBy(2));
  }

  /** A final answer, which may be a refusal. */
  final class Response {
    private final int status;
    private final byte[] body;

    private Response(int status, byte[] body) {
      this.status = status;
      this.body = body;
    }

    int status() {
      return status;
    }

    /** Returns the body, or throws if the server refused. */
    JsonNode json() {
      if (status == 401 || status == 403) {
        throw EngramException.permanent(
            about("refused access (" + this + "). Check the token, tenant and database."), null);
      }
      if (status / 100 != 2) {
        throw EngramException.permanent(about("refused a request (" + this + ")."), null);
      }
      try {
        return JSON.readTree(body);
      } catch (IOException e) {
        throw malformedReply();
      }
    }

    @Override
    public String toString() {
      String text = new String(body, UTF_8).replaceAll("\\s+", " ");
      text = token == null ? text : text.replace(token, "***");
      return ("HTTP " + status + " " + Clip.head(text, QUOTED_CHARS)).strip();
    }
  }

  Response get(String path) {
    return send(reads, request(path).GET());
  }

  Response read(String path, Object body) {
    return send(reads, post(path, body));
  }

  Response write(String path, Object body) {
    return send(writes, post(path, body));
  }

  String location() {
    return location.masked();
  }

  /** Returns a sentence about this server. */
  String about(String predicate) {
    return "The server at " + location + " " + predicate;
  }

  EngramException malformedReply() {
    return EngramException.permanent(about("does not answer as Chroma does."), null);
  }

  /** Refuses further requests. Java 17's client cannot be closed; it ends once unreachable. */
  void close() {
    closed = true;
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(location.url() + "/api/v2" + path));
    return token == null ? request : request.header("x-chroma-token", token);
  }

  private HttpRequest.Builder post(String path, Object body) {
    try {
      return request(path)
          .header("Content-Type", "application/json")
          .POST(BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
    } catch (JsonProcessingException e) {
      throw new AssertionError("Requests are made of plain maps and lists", e);
    }
  }

  private Response send(Semaphore lane, HttpRequest.Builder request) {
    try {
      return retry(lane, request, CallDeadline.after(timeout));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw EngramException.retryable("Interrupted while waiting for " + location + ".", e);
    }
  }

  private Response retry(Semaphore lane, HttpRequest.Builder request, CallDeadline deadline)
      throws InterruptedException {
    long longestPause = Math.min(LONGEST_PAUSE_NANOS, timeout.toNanos() / 10);
    long backoff = FIRST_PAUSE_NANOS;
    Response refusal = null;
    for (int failures = 0; !closed; ) {
      long pause = ThreadLocalRandom.current().nextLong(backoff / 2, backoff);
      backoff = Math.max(backoff, Math.min(2 * backoff, longestPause));
      EngramException failure;
      try {
        HttpResponse<byte[]> response = exchange(lane, request, deadline);
        Response reply = new Response(response.statusCode(), response.body());
        if (!PASSING.contains(reply.status)) {
          return reply;
        }
        refusal = reply;
        failure = EngramException.retryable(about("is busy or failing (" + reply + ")."), null);
        failures += reply.status == TOO_MANY_REQUESTS ? 0 : 1;
        pause = Math.max(pause, requestedPause(response));
      } catch (IOException e) {
        // The last attempt may have had next to no time, so the refusal says more than its failure.
        String earlier = refusal == null ? "" : " Before that it answered " + refusal + ".";
        failure = EngramException.retryable(about(describe(e) + earlier), e);
        failures++;
      }
      if (failures == MAX_FAILURES || pause >= deadline.nanosLeft()) {
        throw failure;
      }
      NANOSECONDS.sleep(pause);
    }
    throw Failures.closed(location());
  }

  private HttpResponse<byte[]> exchange(
      Semaphore lane, HttpRequest.Builder request, CallDeadline deadline)
      throws IOException, InterruptedException {
    if (!lane.tryAcquire(deadline.nanosLeft(), NANOSECONDS)) {
      throw new HttpTimeoutException("Earlier requests are still waiting");
    }
    try {
      return connections.send(request, deadline);
    } finally {
      lane.release();
    }
  }

  private static long requestedPause(HttpResponse<?> response) {
    return response
        .headers()
        .firstValue("Retry-After")
        .filter(value -> value.matches("\\d{1,6}"))
        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)).toNanos())
        .orElse(0L);
  }

  private String describe(IOException failure) {
    if (failure instanceof HttpTimeoutException || failure.getCause() instanceof TimeoutException) {
      return "did not answer within " + timeout.toMillis() + " ms.";
    }
    return failure instanceof ConnectException
        ? "cannot be reached. Check that Chroma runs there."
        : "broke off the exchange (" + failure + ").";
  }
}
