package dev.engram4j.cli;

import dev.engram4j.Engram;
import dev.engram4j.cli.internal.http.Grant;
import dev.engram4j.cli.internal.http.MemoryServer;
import dev.engram4j.cli.internal.http.Tokens;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    sortOptions = false,
    description = {
      "Serve MCP over HTTP, a JSON API and the inspector.",
      "Without --tokens there is one token: ENGRAM4J_TOKEN, or else a new one that is printed. It"
          + " reaches the owner named here, or without one, all owners."
    })
final class ServeCommand extends Subcommand {
  private static final int LAST_PORT = 65_535;

  @ArgGroup private @Nullable OwnerOption owner;

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      description = "JSON Lines, each a token with its owner or \"admin\": true.")
  private @Nullable Path tokenFile;

  @Option(names = "--host", paramLabel = "ADDRESS", description = "127.0.0.1 by default.")
  private String host = "127.0.0.1";

  @Option(names = "--port", paramLabel = "N", description = "7440 by default; 0 for any free one.")
  private int port = 7440;

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      description = "Another name by which clients call this server.")
  private List<String> otherNames = new ArrayList<>();

  @Mixin private ModelOption model = new ModelOption();

  @Override
  public Integer call() throws IOException {
    if (port < 0 || port > LAST_PORT) {
      throw usage("The port must be from 0 to " + LAST_PORT + ".");
    }
    if (tokenFile != null && owner != null) {
      throw usage("With --tokens, the file names the owners.");
    }
    String tenant = shared().tenant().orElse(null);
    if (tokenFile != null) {
      return serve(Tokens.read(tokenFile, tenant), null);
    }
    Grant grant = owner == null ? Grant.admin(tenant) : Grant.owner(scope(owner, null));
    Optional<String> given = terminal().variable("ENGRAM4J_TOKEN");
    String token = given.orElseGet(Tokens::generate);
    return serve(fromOptions(() -> Tokens.of(token, grant)), given.isPresent() ? null : token);
  }

  private int serve(Tokens tokens, @Nullable String newToken) throws IOException {
    if (!InetAddress.getByName(host).isLoopbackAddress()) {
      terminal().warn("Tokens and memories cross the network unencrypted. Put TLS in front.");
    }
    try (Engram memory = open(model);
        MemoryServer server = MemoryServer.start(memory, tokens, host, port, otherNames)) {
      announce(server.address(), newToken);
      server.join();
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
    }
    return DONE;
  }

  private void announce(URI address, @Nullable String newToken) {
    terminal().print("Inspector  " + address + (newToken == null ? "" : "?token=" + newToken));
    terminal().print("MCP        " + address.resolve("mcp"));
    terminal().print("JSON API   " + address.resolve("api/"));
    if (newToken != null) {
      terminal().print("Token      " + newToken);
    }
    terminal().out().flush();
  }
}
