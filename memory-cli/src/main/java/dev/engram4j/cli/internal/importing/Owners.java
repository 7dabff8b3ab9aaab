package dev.engram4j.cli.internal.importing;

import dev.engram4j.MemoryScope;
import dev.engram4j.cli.internal.input.InputException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whose memory a record goes to: the chosen owner's, or else the one that it names. */
public final class Owners {
  private final @Nullable MemoryScope chosen;
  private final @Nullable String tenant;
  private final Set<String> overruled = new HashSet<>();

  public Owners(@Nullable MemoryScope chosen, @Nullable String tenant) {
    this.chosen = chosen;
    this.tenant = tenant;
  }

  /** Returns the owner of a record that may name its user. */
  MemoryScope ofUser(@Nullable String user) {
    if (chosen != null) {
      if (user != null) {
        overruled.add(user);
      }
      return chosen;
    }
    if (user == null) {
      throw new IllegalArgumentException("It names no user. Add one, or import with --user U.");
    }
    return inTenant(MemoryScope.user(user));
  }

  /** Returns the owner of a product's export, which never names one. */
  MemoryScope ofExport(String product) {
    if (chosen == null) {
      throw new InputException("An export of " + product + " names no user. Add --user U.");
    }
    return chosen;
  }

  /** Returns the owner of a conversation as the adapters would: the visitor with its id. */
  MemoryScope ofConversation(String id) {
    return chosen != null ? chosen : inTenant(MemoryScope.visitor(id));
  }

  /** Returns where to restore our own export, if not to the owner that it names. */
  Optional<MemoryScope> ofRestore() {
    if (chosen == null && tenant != null) {
      throw new InputException("This export names its own tenant. To move it, add --user U too.");
    }
    return Optional.ofNullable(chosen);
  }

  /** Returns how many users' records went to the chosen owner since the last call. */
  int takeOverruled() {
    int count = overruled.size();
    overruled.clear();
    return count;
  }

  private MemoryScope inTenant(MemoryScope owner) {
    return tenant == null ? owner : owner.tenant(tenant);
  }
}
