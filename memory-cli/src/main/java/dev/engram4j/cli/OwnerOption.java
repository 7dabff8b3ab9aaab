package dev.engram4j.cli;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The three ways to name an owner, of which a command takes one. */
final class OwnerOption {
  @Option(names = "--user", paramLabel = "U", description = "Whose memory: a user's,")
  private @Nullable String user;

  @Option(names = "--visitor", paramLabel = "V", description = "a visitor's,")
  private @Nullable String visitor;

  @Option(names = "--shared", paramLabel = "S", description = "or a shared space's.")
  private @Nullable String space;

  MemoryScope scope() {
    if (user != null) {
      return MemoryScope.user(user);
    }
    return visitor != null
        ? MemoryScope.visitor(visitor)
        : MemoryScope.shared(requireNonNull(space));
  }
}
