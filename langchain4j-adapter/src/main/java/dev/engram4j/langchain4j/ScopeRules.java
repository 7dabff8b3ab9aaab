package dev.engram4j.langchain4j;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.Windows;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings that turn a memory id into a scope, as {@link LongTermMemory#scopeOf} describes.
 *
 * @param service the interface that is called, where that is known
 */
record ScopeRules(
    Identity identity,
    Function<Object, @Nullable MemoryScope> resolver,
    Supplier<Optional<String>> principal,
    @Nullable MemoryScope defaultUser,
    @Nullable String agent,
    @Nullable String service) {
  private static final String NO_ID = "default";

  ScopeRules(Identity identity) {
    this(identity, memoryId -> null, Optional::empty, null, null, null);
  }

  ScopeRules withResolver(Function<Object, @Nullable MemoryScope> changed) {
    return new ScopeRules(identity, changed, principal, defaultUser, agent, service);
  }

  ScopeRules withPrincipal(Supplier<Optional<String>> changed) {
    return new ScopeRules(identity, resolver, changed, defaultUser, agent, service);
  }

  ScopeRules withDefaultUser(MemoryScope changed) {
    return new ScopeRules(identity, resolver, principal, changed, agent, service);
  }

  ScopeRules withAgent(String changed) {
    return new ScopeRules(identity, resolver, principal, defaultUser, changed, service);
  }

  ScopeRules inService(@Nullable String changed) {
    return new ScopeRules(identity, resolver, principal, defaultUser, agent, changed);
  }

  /** A null id counts as LangChain4j's {@code "default"}. */
  Optional<MemoryScope> scopeOf(@Nullable Object memoryId) {
    Optional<MemoryScope> scope =
        memoryId instanceof MemoryScope given
            ? Optional.of(given)
            : resolve(Objects.requireNonNullElse(memoryId, NO_ID));
    return agent == null ? scope : scope.map(found -> found.agent(agent));
  }

  /** Like {@link #scopeOf}, unless that scope is {@linkplain #isMadeUp made up}. */
  Optional<MemoryScope> lastingScopeOf(Object memoryId) {
    return scopeOf(memoryId).filter(scope -> !isMadeUp(scope));
  }

  /** Like {@link #scopeOf}, but always with a conversation, which a stored window needs. */
  Optional<MemoryScope> conversationOf(@Nullable Object memoryId) {
    return scopeOf(memoryId).map(ScopeRules::withConversation);
  }

  /**
   * Returns the id by which to read a window outside a call. If this caller has no window for a
   * plain id and one other principal has, it is that one's, as when staff look at a chat.
   */
  Object reach(Object memoryId, Windows windows) {
    Optional<MemoryScope> own = scopeOf(memoryId).filter(Identity::isUnnamed);
    List<MemoryScope> held = own.isEmpty() ? List.of() : unnamedWith(memoryId, windows);
    return held.size() == 1 && !own.equals(Optional.of(held.get(0))) ? held.get(0) : memoryId;
  }

  /** Returns the conversations of a plain id that named no user, whoever was signed in. */
  List<MemoryScope> unnamedWith(Object memoryId, Windows windows) {
    if (memoryId instanceof MemoryScope
        || MemoryIds.isMadeUp(memoryId)
        || !Identity.isGiven(memoryId.toString())) {
      return List.of();
    }
    return new ScopeRules(identity, id -> null, Optional::empty, null, agent, service)
        .scopeOf(memoryId).stream()
            .flatMap(
                plain ->
                    windows.withId(plain.conversation().orElseThrow()).stream()
                        .filter(
                            place ->
                                Identity.isUnnamed(place) && place.agent().equals(plain.agent())))
            .toList();
  }

  static MemoryScope withConversation(MemoryScope scope) {
    return scope.conversation(scope.conversation().orElse("default"));
  }

  /** Returns whether a scope stands for an id that Quarkus has made up, and for nobody else. */
  static boolean isMadeUp(MemoryScope scope) {
    return Identity.isUnnamed(scope) && MemoryIds.isMadeUp(scope.conversation().orElseThrow());
  }

  private Optional<MemoryScope> resolve(Object memoryId) {
    Object id = MemoryIds.isOfRequest(memoryId) ? NO_ID : memoryId;
    MemoryScope resolved = resolver.apply(id);
    // A resolver that makes an owner of any id must not make one of Quarkus's, nor pool its
    // callers.
    if (resolved != null && MemoryIds.isMadeUp(memoryId) && resolved.ownerId().equals(id)) {
      resolved = null;
    }
    if (resolved != null && resolved.owner().equals(LongTermMemory.NOBODY)) {
      return Optional.empty();
    }
    return complete(id, resolved);
  }

  /** Fills in what the resolver has left open. */
  private Optional<MemoryScope> complete(Object memoryId, @Nullable MemoryScope resolved) {
    if (resolved != null && resolved.conversation().isPresent()) {
      return Optional.of(resolved);
    }
    String id = MemoryIds.text(memoryId);
    Optional<String> signedIn = Identity.isGiven(id) ? principal.get() : Optional.empty();
    MemoryScope owner = resolved == null && signedIn.isEmpty() ? defaultUser : resolved;
    if (owner != null) {
      return Optional.of(id.isBlank() ? owner : owner.conversation(id));
    }
    return signedIn
        .map(name -> Identity.unnamed(name, id))
        .or(() -> identity.resolve(null, id))
        .map(visitor -> service == null ? visitor : Identity.inService(visitor, service));
  }
}
