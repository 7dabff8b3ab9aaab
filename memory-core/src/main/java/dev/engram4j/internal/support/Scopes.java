package dev.engram4j.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.MemoryScope;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that relate scopes to each other. */
public final class Scopes {
  /** What the agent that stands for a service starts with. Stored: never change it. */
  private static final String SERVICE = "engram4j:";

  /** What the id of a visitor that is kept apart for a principal starts with. Stored too. */
  private static final String PRINCIPAL = "principal:";

  private Scopes() {}

  /** Returns the scope of a conversation without a user. Its owner is a visitor named after it. */
  public static MemoryScope unnamed(String principal, String conversation) {
    String visitor =
        principal.isEmpty() && !conversation.startsWith(PRINCIPAL)
            ? conversation
            : PRINCIPAL + URLEncoder.encode(principal, UTF_8) + "/" + conversation;
    return MemoryScope.visitor(visitor).conversation(conversation);
  }

  /** Returns whether a scope's owner is a visitor named after its conversation. */
  public static boolean isUnnamed(MemoryScope scope) {
    String owner = scope.ownerId();
    String id = owner.startsWith(PRINCIPAL) ? owner.substring(owner.indexOf('/') + 1) : owner;
    return scope.ownerKind() == MemoryScope.OwnerKind.VISITOR
        && scope.conversation().filter(id::equals).isPresent();
  }

  /** Returns a scope under the agent that keeps a service apart from others. */
  public static MemoryScope inService(MemoryScope scope, String service) {
    return scope.agent(SERVICE + service);
  }

  /** Returns a scope and, if it has no agent, the same under each service among these agents. */
  public static Stream<MemoryScope> andServices(MemoryScope scope, Collection<String> agents) {
    return Stream.concat(
        Stream.of(scope),
        agents.stream()
            .filter(agent -> scope.agent().isEmpty() && isService(agent))
            .sorted()
            .map(scope::agent));
  }

  /** Returns whether a place is a scope's conversation, or the same in a service. */
  public static boolean reaches(MemoryScope scope, MemoryScope place) {
    return andServices(conversationOf(scope), place.agent().stream().toList())
        .anyMatch(place::equals);
  }

  /** Returns whether a scope is within a service. */
  public static boolean isInService(MemoryScope scope) {
    return scope.agent().filter(Scopes::isService).isPresent();
  }

  private static boolean isService(String agent) {
    return agent.startsWith(SERVICE);
  }

  /** Returns a scope within an owner. */
  public static MemoryScope within(
      MemoryScope owner,
      @Nullable String agent,
      @Nullable String conversation,
      @Nullable String topic) {
    MemoryScope scope = owner.owner();
    scope = agent == null ? scope : scope.agent(agent);
    scope = conversation == null ? scope : scope.conversation(conversation);
    return topic == null ? scope : scope.topic(topic);
  }

  /** Returns the same place within another owner. Only visitors are kept apart by service. */
  public static MemoryScope moved(MemoryScope scope, MemoryScope owner) {
    boolean isVisitor = owner.ownerKind() == MemoryScope.OwnerKind.VISITOR;
    return within(
        owner,
        scope.agent().filter(agent -> isVisitor || !isService(agent)).orElse(null),
        scope.conversation().orElse(null),
        scope.topic().orElse(null));
  }

  /** Returns the same place as all of the owner's agents share it. */
  public static MemoryScope withoutAgent(MemoryScope scope) {
    return within(scope, null, scope.conversation().orElse(null), scope.topic().orElse(null));
  }

  /** Returns a place with another scope's agent, or without one if that scope has none. */
  public static MemoryScope underAgentOf(MemoryScope other, MemoryScope place) {
    return other.agent().map(place::agent).orElseGet(() -> withoutAgent(place));
  }

  /**
   * Returns the scope without its topic, which is what identifies a conversation and its window.
   */
  public static MemoryScope conversationOf(MemoryScope scope) {
    return scope.topic().isEmpty()
        ? scope
        : within(scope, scope.agent().orElse(null), scope.conversation().orElse(null), null);
  }

  /** Like {@link #conversationOf}, and refuses a scope that names no conversation. */
  public static MemoryScope requireConversation(MemoryScope scope) {
    if (scope.conversation().isEmpty()) {
      throw new IllegalArgumentException(
          "This call needs a conversation, and " + scope + " names none.");
    }
    return conversationOf(scope);
  }

  /**
   * Refuses a scope that names more than an owner, where the call would reach further than that.
   */
  public static MemoryScope requireOwner(MemoryScope scope) {
    if (!scope.equals(scope.owner())) {
      throw new IllegalArgumentException(
          "This call acts on a whole owner, and "
              + scope
              + " names only a part. Pass scope.owner() if that is what you mean.");
    }
    return scope;
  }

  /**
   * Returns whether a reader sees what was recorded under a scope of the same owner. One without an
   * agent sees every service.
   */
  public static boolean sees(MemoryScope reader, MemoryScope recorded) {
    return recorded.agent().isEmpty()
        || recorded.agent().equals(reader.agent())
        || (reader.agent().isEmpty() && isService(recorded.agent().get()));
  }
}
