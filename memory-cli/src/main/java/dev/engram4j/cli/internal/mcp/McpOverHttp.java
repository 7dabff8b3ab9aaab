package dev.engram4j.cli.internal.mcp;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.cli.internal.Json;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * MCP over Streamable HTTP. Each scope has a server of its own, so a session's id means nothing to
 * a request that was admitted for another.
 */
public final class McpOverHttp implements AutoCloseable {
  public static final String PATH = "/mcp";

  private static final int MAX_SCOPES = 10_000;
  private static final Duration IDLE_SESSION_LIFE = Duration.ofDays(1);

  private record Endpoint(HttpServlet servlet, McpSyncServer server) {}

  private final LoadingCache<MemoryScope, Endpoint> endpoints;

  public McpOverHttp(Engram memory) {
    endpoints =
        Caffeine.newBuilder()
            .maximumSize(MAX_SCOPES)
            .executor(Runnable::run)
            .<MemoryScope, Endpoint>removalListener((scope, endpoint, cause) -> stop(endpoint))
            .build(scope -> start(new Tools(memory, scope)));
  }

  /** Handles a request that has been admitted to a scope. */
  public void handle(MemoryScope scope, HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    endpoints.get(scope).servlet().service(request, response);
  }

  @Override
  public void close() {
    endpoints.invalidateAll();
  }

  private static Endpoint start(Tools tools) {
    HttpServletStreamableServerTransportProvider transport =
        HttpServletStreamableServerTransportProvider.builder()
            .jsonMapper(Tools.JSON)
            .mcpEndpoint(PATH)
            .maxRequestSize(Json.MAX_REQUEST_BYTES)
            .sessionSweepInterval(IDLE_SESSION_LIFE)
            .build();
    return new Endpoint(transport, tools.serve(McpServer.sync(transport)));
  }

  private static void stop(@Nullable Endpoint endpoint) {
    if (endpoint != null) {
      endpoint.server().close();
    }
  }
}
