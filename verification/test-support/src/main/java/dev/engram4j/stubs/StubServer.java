package dev.engram4j.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A JSON server on a free loopback port, which answers 400 to a request that breaks a rule. */
public abstract class StubServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Body(String contentType, String text) {
    static Body json(JsonNode json) {
      return new Body("application/json", json.toString());
    }
  }

  private static final class Refusal extends RuntimeException {
    Refusal(String rule) {
      super(rule);
    }
  }

  private final HttpServer server;
  private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  private final List<String> refusals = new CopyOnWriteArrayList<>();

  StubServer() {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  /** Returns the base URL for a client. */
  public String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  /** Returns the body of every request so far, refused or not. */
  public List<JsonNode> requests() {
    return requests;
  }

  /** Returns the last request's body as text. */
  public String lastRequest() {
    return requests.get(requests.size() - 1).toString();
  }

  /** Returns the rule that each refused request broke. */
  public List<String> refusals() {
    return refusals;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  /** Answers a request, or refuses it through {@link #require}. */
  abstract Body answer(String path, JsonNode request);

  static void require(boolean holds, String rule) {
    if (!holds) {
      throw new Refusal(rule);
    }
  }

  static ObjectNode object() {
    return JSON.createObjectNode();
  }

  private void serve(HttpExchange http) throws IOException {
    try (http) {
      JsonNode request = JSON.readTree(http.getRequestBody());
      requests.add(request);
      try {
        send(http, 200, answer(http.getRequestURI().getPath(), request));
      } catch (Refusal e) {
        refusals.add(e.getMessage());
        ObjectNode error = object().put("type", "error");
        error
            .putObject("error")
            .put("type", "invalid_request_error")
            .put("message", e.getMessage());
        send(http, 400, Body.json(error));
      }
    }
  }

  private static void send(HttpExchange http, int status, Body body) throws IOException {
    byte[] bytes = body.text().getBytes(UTF_8);
    http.getResponseHeaders().set("Content-Type", body.contentType());
    http.sendResponseHeaders(status, bytes.length);
    http.getResponseBody().write(bytes);
  }
}
