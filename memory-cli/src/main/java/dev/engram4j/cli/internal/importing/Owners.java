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
  private final @Nullable UserTable table;
  private final Set<String> overruled = new HashSet<>();
  private boolean isTableUsed;

  public Owners(@Nullable MemoryScope chosen, @Nullable String tenant, @Nullable UserTable table) {
    this.chosen = chosen;
    this.tenant = tenant;
    this.table = table;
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

  /**
   * Returns a conversation's user in the table, or as the adapters would the visitor with its id.
   */
  MemoryScope ofConversation(String id) {
    if (chosen != null) {
      return chosen;
    }
    Optional<MemoryScope> user = table == null ? Optional.empty() : table.userOf(id);
    isTableUsed |= user.isPresent();
    return user.orElseGet(() -> inTenant(MemoryScope.visitor(id)));
  }

  /** Returns whether there is a table, and it does not name this conversation. */
  boolean isMissingFromTable(String conversation) {
    return table != null && table.userOf(conversation).isEmpty();
  }

  /** Returns whether there is a table, and it has given no conversation its user. */
  boolean hasUnusedTable() {
    return table != null && !isTableUsed;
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
