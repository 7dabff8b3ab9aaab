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
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A JSON server on a free loopback port, which answers 400 to a request that breaks a rule. */
public abstract class StubServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Body(int status, Map<String, String> headers, String text) {
    /** Leaves a request unanswered until the client gives up. */
    static final Body NEVER = new Body(0, Map.of(), "");

    Body(String contentType, String text) {
      this(200, Map.of("Content-Type", contentType), text);
    }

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

  private volatile String authorization;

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

  /** Returns the last request's {@code Authorization} header, or null if it had none. */
  public String lastAuthorization() {
    return authorization;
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

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns an error in the form that OpenAI and Anthropic share. */
  static Body error(int status, String code, String message) {
    ObjectNode error = object().put("type", "error");
    error
        .putObject("error")
        .put("type", "invalid_request_error")
        .put("code", code)
        .put("message", message);
    return new Body(status, Map.of("Content-Type", "application/json"), error.toString());
  }

  private void serve(HttpExchange http) throws IOException {
    JsonNode request = JSON.readTree(http.getRequestBody());
    authorization = http.getRequestHeaders().getFirst("Authorization");
    requests.add(request);
    Body body;
    try {
      body = answer(http.getRequestURI().getPath(), request);
    } catch (Refusal e) {
      refusals.add(e.getMessage());
      body = error(400, null, e.getMessage());
    }
    if (!body.equals(Body.NEVER)) {
      send(http, body);
    }
  }

  private static void send(HttpExchange http, Body body) throws IOException {
    try (http) {
      byte[] bytes = body.text().getBytes(UTF_8);
      body.headers().forEach(http.getResponseHeaders()::set);
      http.sendResponseHeaders(body.status(), bytes.length);
      http.getResponseBody().write(bytes);
    }
  }
}
