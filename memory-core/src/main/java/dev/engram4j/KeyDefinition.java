package dev.engram4j;

import dev.engram4j.internal.support.Limits;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A key of facts that the application {@linkplain EngramBuilder#factKey declares}. Immutable: each
 * setting returns a changed copy.
 *
 * <p>It applies under every agent and subject, and to every name with the same letters and digits:
 * {@code plan_tier} covers {@code Plan-Tier} and {@code planTier}.
 */
public final class KeyDefinition {
  private final String name;
  private final boolean hasManyValues;
  private final @Nullable String description;
  private final boolean isPinned;
  private final boolean isLocked;

  private KeyDefinition(
      String name,
      boolean hasManyValues,
      @Nullable String description,
      boolean isPinned,
      boolean isLocked) {
    this.name = Limits.id("key's name", name);
    this.hasManyValues = hasManyValues;
    this.description = description;
    this.isPinned = isPinned;
    this.isLocked = isLocked;
  }

  /**
   * Returns a key in which a value from an extractor or a memory tool replaces the one before.
   *
   * @throws IllegalArgumentException if the name is blank or longer than 1,024 characters
   */
  public static KeyDefinition oneValue(String name) {
    return new KeyDefinition(name, false, null, false, false);
  }

  /**
   * Returns a key in which a value from an extractor or a memory tool joins the others.
   *
   * @throws IllegalArgumentException if the name is blank or longer than 1,024 characters
   */
  public static KeyDefinition manyValues(String name) {
    return new KeyDefinition(name, true, null, false, false);
  }

  /** Returns the name, as it was given. */
  public String name() {
    return name;
  }

  /** Returns whether the key holds several values at a time. */
  public boolean hasManyValues() {
    return hasManyValues;
  }

  /**
   * Says what the key means, for a model that extracts facts. The local extractor cannot read this,
   * so it leaves a described key alone, even if its grammar has one of that name.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public KeyDefinition description(String description) {
    return new KeyDefinition(
        name, hasManyValues, Limits.id("key's description", description), isPinned, isLocked);
  }

  /** Returns the description, if set. */
  public Optional<String> description() {
    return Optional.ofNullable(description);
  }

  /** Pins each value that the key is given, so that it is offered on every turn. */
  public KeyDefinition pinned() {
    return new KeyDefinition(name, hasManyValues, description, true, isLocked);
  }

  /** Returns whether the key's values are pinned. */
  public boolean isPinned() {
    return isPinned;
  }

  /**
   * Lets only the application change the key. Extractors' proposals for it are dropped, memory
   * tools get an error, and a merge leaves its value as it is.
   *
   * <p>The lock is also stored with each value, and so binds a process that does not declare the
   * key, such as the MCP server. To lift it, declare the key without a lock and write it again.
   */
  public KeyDefinition locked() {
    return new KeyDefinition(name, hasManyValues, description, isPinned, true);
  }

  /** Returns whether only the application changes the key. */
  public boolean isLocked() {
    return isLocked;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyDefinition that
        && name.equals(that.name)
        && hasManyValues == that.hasManyValues
        && Objects.equals(description, that.description)
        && isPinned == that.isPinned
        && isLocked == that.isLocked;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, hasManyValues, description, isPinned, isLocked);
  }

  @Override
  public String toString() {
    return "KeyDefinition[%s, manyValues=%s, pinned=%s, locked=%s]"
        .formatted(name, hasManyValues, isPinned, isLocked);
  }
}
