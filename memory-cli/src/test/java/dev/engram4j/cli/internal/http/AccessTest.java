package dev.engram4j.cli.internal.http;

import static dev.engram4j.cli.internal.http.TestServer.ACME_ADMIN;
import static dev.engram4j.cli.internal.http.TestServer.ADMIN;
import static dev.engram4j.cli.internal.http.TestServer.ANN;
import static dev.engram4j.cli.internal.http.TestServer.BOB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.spi.tool.MemoryTool;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each test ends by checking that bob's memory is as it was. */
class AccessTest {
  private static final String SESSION = "Mcp-Session-Id";
  private static final String INITIALIZE =
      "{'jsonrpc':'2.0','id':0,'method':'initialize','params':{'protocolVersion':'2025-06-18',"
          + "'capabilities':{},'clientInfo':{'name':'notebook','version':'1'}}}";

  private static TestServer server;
  private static String bobsFact;
  private static String bobsExport;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new TestServer(folder);
    MemoryScope bob = MemoryScope.user("bob").conversation("monday");
    server.memory.record(bob, EpisodeDraft.user("The safe is behind the tapestry.").id("e1"));
    bobsFact = server.memory.facts(bob).put("safe", "behind the tapestry").id();
    bobsExport = server.send(BOB, "GET /api/export", "").body();
    assertThat(bobsExport).contains("tapestry");
  }

  @AfterEach
  void bobsMemoryIsUnchanged() {
    assertThat(server.send(BOB, "GET /api/export", "").body()).isEqualTo(bobsExport);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  static Stream<String> routes() {
    var api = new Api(server.memory);
    return Stream.of(api.ownerRoutes(), api.adminRoutes(), List.of("POST /mcp", "DELETE /mcp"))
        .flatMap(List::stream);
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aRouteNeedsAKnownTokenInItsHeader(String route) {
    assertThat(server.send(null, route + "?user=bob&token=" + BOB, "{}").statusCode())
        .isEqualTo(401);
    assertThat(server.send(BOB + "x", route, "{}").statusCode()).isEqualTo(401);
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aTokenCannotNameAnotherOwner(String route) {
    for (String other :
        List.of("user=bob", "USER=bob", "visitor=ann", "shared=ann", "tenant=acme")) {
      assertThat(server.send(ANN, route + "?" + other, "{}").statusCode()).as(other).isEqualTo(403);
    }
    assertThat(server.send(ANN, route + "?user=ann&user=bob", "{}").statusCode()).isEqualTo(400);
    assertThat(server.send(ACME_ADMIN, route + "?user=bob&tenant=b", "{}").statusCode())
        .isEqualTo(403);
  }

  @Test
  void anotherOwnersIdsAndWordsFindNothing() {
    for (String id : List.of("e1", bobsFact)) {
      assertThat(server.send(ANN, "GET /api/lineage?id=" + id, "").statusCode()).isEqualTo(404);
      assertThat(server.send(ANN, "POST /api/erase", "{'id':'" + id + "'}").statusCode())
          .isEqualTo(404);
      assertThat(
              server.send(ANN, "POST /api/correct", "{'id':'" + id + "','text':'x'}").statusCode())
          .isEqualTo(404);
    }
    for (String route : routes().toList()) {
      assertThat(server.send(ANN, route, "{'text':'safe'}").body()).doesNotContain("tapestry");
    }
    server.call(ANN, "POST /api/erase", "{'conversation':'monday'}");
    server.call(ANN, "POST /api/erase", "{'all':true}");
  }

  @Test
  void anAdminNamesTheOwnerAndATenantsAdminStaysInTheTenant() {
    assertThat(server.send(ADMIN, "GET /api/facts", "").statusCode()).isEqualTo(400);
    assertThat(server.call(ADMIN, "GET /api/facts?user=bob", "")).hasSize(1);
    assertThat(server.call(ACME_ADMIN, "GET /api/facts?user=bob", "")).isEmpty();
  }

  @Test
  void anMcpSessionIsUnknownToAnotherOwnersToken() {
    String session = openSession(BOB);
    String read = toolCall("memory_get_fact", "{}");

    assertThat(server.send(ANN, "POST /mcp", read, SESSION, session).statusCode()).isEqualTo(404);
    assertThat(server.send(ANN, "DELETE /mcp", "", SESSION, session).statusCode()).isEqualTo(404);
    assertThat(server.send(ANN, "GET /mcp", "", SESSION, session).statusCode()).isEqualTo(405);
    assertThat(server.send(null, "POST /mcp", read, SESSION, session).statusCode()).isEqualTo(401);
    assertThat(server.send(BOB, "POST /mcp", read, SESSION, session).body()).contains("tapestry");
  }

  @Test
  void noMcpToolReachesAnotherOwner() {
    String session = openSession(ANN);
    for (MemoryTool tool : MemoryTools.all()) {
      for (String value : List.of("safe", "e1", bobsFact)) {
        String arguments =
            tool.parameters().stream()
                .filter(parameter -> parameter.required())
                .map(parameter -> "'" + parameter.name() + "':'" + value + "'")
                .collect(Collectors.joining(",", "{", "}"));

        assertThat(
                server
                    .send(ANN, "POST /mcp", toolCall(tool.name(), arguments), SESSION, session)
                    .body())
            .contains("\"result\"")
            .doesNotContain("tapestry");
      }
    }
  }

  @Test
  void thePageNeedsATokenTooAndForbidsOutsideAssets() {
    HttpResponse<String> page = server.send(null, "GET /?token=" + ANN, "");

    assertThat(server.send(null, "GET /", "").statusCode()).isEqualTo(401);
    assertThat(page.statusCode()).isEqualTo(200);
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'");
  }

  @Test
  void anotherOriginIsRefused() {
    String own = "http://" + server.address().getAuthority();

    assertThat(server.send(BOB, "GET /api/facts", "", "Origin", own).statusCode()).isEqualTo(200);
    for (String origin : List.of("https://elsewhere.example", "http://127.0.0.1:1", "null")) {
      assertThat(server.send(BOB, "POST /api/erase", "{'all':true}", "Origin", origin).statusCode())
          .isEqualTo(403);
    }
  }

  @Test
  void onlyLoopbackAndAllowedHostNamesAreServed() throws IOException {
    assertThat(statusLine("GET /api/facts", "localhost:1", 0)).contains("200");
    assertThat(statusLine("GET /api/facts", "[::1]:1", 0)).contains("200");
    assertThat(statusLine("GET /api/facts", "memory.example", 0)).contains("200");
    assertThat(statusLine("GET /api/facts", "localhost.elsewhere.example", 0)).contains("403");
  }

  @Test
  void aBodyPastTheLimitIsRefusedWhetherOrNotItsLengthIsDeclared() throws IOException {
    byte[] tooLong = " ".repeat((4 << 20) + 1).getBytes(UTF_8);
    for (String path : List.of("/api/episodes", "/mcp")) {
      var chunked =
          HttpRequest.newBuilder()
              .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(tooLong)));

      assertThat(statusLine("POST " + path, "localhost", 1L << 40)).contains("413");
      assertThat(server.send(BOB, path, chunked).statusCode()).isEqualTo(413);
    }
  }

  private static String openSession(String token) {
    String session =
        server.send(token, "POST /mcp", INITIALIZE).headers().firstValue(SESSION).orElseThrow();
    server.send(
        token,
        "POST /mcp",
        "{'jsonrpc':'2.0','method':'notifications/initialized'}",
        SESSION,
        session);
    return session;
  }

  private static String toolCall(String tool, String arguments) {
    return "{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'%s','arguments':%s}}"
        .formatted(tool, arguments);
  }

  /** Sends headers that HttpClient will not let its caller set. */
  private static String statusLine(String route, String host, long length) throws IOException {
    try (var socket = new Socket(server.address().getHost(), server.address().getPort())) {
      String request =
          (route + " HTTP/1.1\r\nHost: " + host + "\r\nAuthorization: Bearer " + BOB)
              + ("\r\nContent-Length: " + length + "\r\n\r\n" + (length > 0 ? "{" : ""));
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
  }
}
