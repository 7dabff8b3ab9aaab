package dev.engram4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Whose memory a call uses, and where in it the call takes place. Immutable.
 *
 * <p>The <em>owner</em> (tenant, kind and id) is the unit of isolation, caching, encryption and
 * erasure. Within it, a memory recorded under an agent is seen by that agent alone, and one
 * recorded under none by all. Conversation and topic say where a memory arose. Ids are compared
 * exactly; any text that is not blank will do, up to 1,024 characters.
 */
public final class MemoryScope {

  /** The kinds of owner. Equal ids of different kinds have nothing in common. */
  public enum OwnerKind {
    /** A person whom the application knows. */
    USER,
    /** Someone known only by a cookie or a conversation id. */
    VISITOR,
    /** A space that several users or agents share. */
    SHARED
  }

  private final @Nullable String tenant;
  private final OwnerKind ownerKind;
  private final String ownerId;
  private final @Nullable String agent;
  private final @Nullable String conversation;
  private final @Nullable String topic;

  private MemoryScope(
      @Nullable String tenant,
      OwnerKind ownerKind,
      String ownerId,
      @Nullable String agent,
      @Nullable String conversation,
      @Nullable String topic) {
    this.tenant = tenant;
    this.ownerKind = ownerKind;
    this.ownerId = ownerId;
    this.agent = agent;
    this.conversation = conversation;
    this.topic = topic;
  }

  /**
   * Returns the scope of a user.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public static MemoryScope user(String id) {
    return of(OwnerKind.USER, id);
  }

  /**
   * Returns the scope of a visitor, which can later be {@linkplain Engram#merge merged}.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public static MemoryScope visitor(String id) {
    return of(OwnerKind.VISITOR, id);
  }

  /**
   * Returns the scope of a shared space, which a query can {@linkplain Query#alsoRead read}.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public static MemoryScope shared(String id) {
    return of(OwnerKind.SHARED, id);
  }

  /**
   * Returns the scope of an owner of any kind.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public static MemoryScope of(OwnerKind kind, String id) {
    return new MemoryScope(
        null, requireNonNull(kind, "kind"), Limits.id("owner id", id), null, null, null);
  }

  /**
   * Returns this scope within a tenant.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public MemoryScope tenant(String id) {
    return new MemoryScope(
        Limits.id("tenant id", id), ownerKind, ownerId, agent, conversation, topic);
  }

  /** Returns the tenant, if any. */
  public Optional<String> tenant() {
    return Optional.ofNullable(tenant);
  }

  /**
   * Returns this scope for one of the owner's agents.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public MemoryScope agent(String id) {
    return new MemoryScope(
        tenant, ownerKind, ownerId, Limits.id("agent id", id), conversation, topic);
  }

  /** Returns the agent, if any. */
  public Optional<String> agent() {
    return Optional.ofNullable(agent);
  }

  /**
   * Returns this scope within a conversation, or an agent's run.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public MemoryScope conversation(String id) {
    return new MemoryScope(
        tenant, ownerKind, ownerId, agent, Limits.id("conversation id", id), topic);
  }

  /** Returns the conversation, if any. */
  public Optional<String> conversation() {
    return Optional.ofNullable(conversation);
  }

  /**
   * Returns this scope within a topic, such as an agent's subgoal.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  public MemoryScope topic(String name) {
    return new MemoryScope(
        tenant, ownerKind, ownerId, agent, conversation, Limits.id("topic", name));
  }

  /** Returns the topic, if any. */
  public Optional<String> topic() {
    return Optional.ofNullable(topic);
  }

  /** Returns the owner alone: this scope without agent, conversation and topic. */
  public MemoryScope owner() {
    return new MemoryScope(tenant, ownerKind, ownerId, null, null, null);
  }

  /** Returns the kind of the owner. */
  public OwnerKind ownerKind() {
    return ownerKind;
  }

  /** Returns the id of the owner. */
  public String ownerId() {
    return ownerId;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MemoryScope that
        && ownerKind == that.ownerKind
        && ownerId.equals(that.ownerId)
        && Objects.equals(tenant, that.tenant)
        && Objects.equals(agent, that.agent)
        && Objects.equals(conversation, that.conversation)
        && Objects.equals(topic, that.topic);
  }

  @Override
  public int hashCode() {
    return Objects.hash(tenant, ownerKind.name(), ownerId, agent, conversation, topic);
  }

  /** Returns a description with quoted ids, which is safe to log and differs between scopes. */
  @Override
  public String toString() {
    StringJoiner parts = new StringJoiner(", ", "MemoryScope[", "]");
    tenant().ifPresent(id -> parts.add("tenant=" + Quoting.quote(id)));
    parts.add(ownerKind.name().toLowerCase(Locale.ROOT) + "=" + Quoting.quote(ownerId));
    agent().ifPresent(id -> parts.add("agent=" + Quoting.quote(id)));
    conversation().ifPresent(id -> parts.add("conversation=" + Quoting.quote(id)));
    topic().ifPresent(name -> parts.add("topic=" + Quoting.quote(name)));
    return parts.toString();
  }
}
