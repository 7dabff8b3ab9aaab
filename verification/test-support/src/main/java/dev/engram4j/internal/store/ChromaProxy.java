package dev.engram4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands between a store and the real Chroma, to watch requests and to inject faults. */
public final class ChromaProxy implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static {
    // Without it every reply waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** A status and a body. */
  public record Answer(int status, String body) {
    public JsonNode json() throws IOException {
      return JSON.readTree(body);
    }
  }

  /** A request on its way to Chroma. */
  public record Call(HttpExchange exchange, String upstream, String body) {
    public boolean is(String operation) {
      return exchange.getRequestURI().getPath().endsWith("/" + operation);
    }

    public JsonNode json() throws IOException {
      return JSON.readTree(body);
    }

    public Answer forward() throws IOException, InterruptedException {
      return send(upstream + exchange.getRequestURI(), body);
    }
  }

  /** Answers a call. Throwing drops the connection. */
  @FunctionalInterface
  public interface Behaviour {
    Answer answer(Call call) throws IOException, InterruptedException;
  }

  private final String upstream;
  private final String location;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Behaviour behaviour = Call::forward;

  public ChromaProxy(String realLocation) throws IOException {
    upstream = ChromaLocation.parse(realLocation.substring("chroma:".length())).url();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
    location = realLocation.replace(upstream, "http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Sends a GET, or a POST if there is a body. */
  static Answer send(String url, String body) throws IOException, InterruptedException {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
    if (!body.isEmpty()) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofString(body));
    }
    HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return new Answer(reply.statusCode(), reply.body());
  }

  public String location() {
    return location;
  }

  public void behave(Behaviour behaviour) {
    this.behaviour = behaviour;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      Answer answer = behaviour.answer(new Call(exchange, upstream, body));
      byte[] bytes = answer.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(answer.status(), bytes.length);
      exchange.getResponseBody().write(bytes);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
