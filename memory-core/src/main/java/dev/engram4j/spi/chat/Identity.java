package dev.engram4j.spi.chat;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.support.Scopes;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the ids that a framework call brings into a scope. Thread-safe. */
public final class Identity {
  private static final Logger log = LoggerFactory.getLogger(Identity.class);

  /** Both frameworks give this id to every caller that passes none. */
  private static final String NO_ID = "default";

  private final String advice;
  private final AtomicBoolean advised = new AtomicBoolean();

  /** Takes the sentence that tells a developer which parameter is missing. */
  public Identity(String advice) {
    this.advice = advice;
  }

  /** Returns whether an id names someone in particular: it is not blank, nor {@code "default"}. */
  public static boolean isGiven(@Nullable String id) {
    return id != null && !id.isBlank() && !id.equals(NO_ID);
  }

  /**
   * Returns the scope of a conversation for which no user is named. Its owner is a visitor who has
   * no other, so its memory stays within it.
   *
   * @param principal who is signed in, if anyone; each has a visitor of their own for an id
   */
  public static MemoryScope unnamed(@Nullable String principal, String conversation) {
    return Scopes.unnamed(requireNonNullElse(principal, ""), conversation);
  }

  /** Returns whether a scope is that of an {@linkplain #unnamed unnamed} conversation. */
  public static boolean isUnnamed(MemoryScope scope) {
    return Scopes.isUnnamed(scope);
  }

  /**
   * Returns a visitor's scope within a service. No chat elsewhere recalls what is said there, but a
   * scope without an agent reaches it, and a merge into a user joins it all.
   */
  public static MemoryScope inService(MemoryScope visitor, String service) {
    return Scopes.inService(visitor, service);
  }

  /** Returns whether a scope is {@linkplain #inService within a service}. */
  public static boolean isInService(MemoryScope scope) {
    return Scopes.isInService(scope);
  }

  /** Returns whether a place is a scope's conversation, or the same within a service. */
  public static boolean reaches(MemoryScope scope, MemoryScope place) {
    return Scopes.reaches(scope, place);
  }

  /**
   * Returns the user's scope, else the conversation's visitor's, else none, which is logged once.
   */
  public Optional<MemoryScope> resolve(@Nullable String user, @Nullable String conversation) {
    Optional<String> chat = Optional.ofNullable(conversation).filter(Identity::isGiven);
    Optional<MemoryScope> owner =
        Optional.ofNullable(user)
            .filter(Identity::isGiven)
            .map(MemoryScope::user)
            .or(() -> chat.map(id -> unnamed(null, id)));
    if (owner.isEmpty() && !advised.getAndSet(true)) {
      log.warn("A call named no user and no conversation, so it has no memory. {}", advice);
    }
    return owner.map(scope -> chat.map(scope::conversation).orElse(scope));
  }
}
