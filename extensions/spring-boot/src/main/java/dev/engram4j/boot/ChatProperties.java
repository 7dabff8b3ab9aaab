package dev.engram4j.boot;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/** The {@code engram4j.*} properties that each starter applies to its framework's chats. */
@ConfigurationProperties("engram4j")
public final class ChatProperties {
  /**
   * How many recent messages of a conversation are kept and sent; 0 for the fewest. By default 20,
   * unless window-tokens is set.
   */
  private final @Nullable Integer windowSize;

  /** How many tokens a request's messages may take, within a tool loop too; 24000 by default. */
  private final @Nullable Integer windowTokens;

  /** Whether to record a cancelled stream's partial answer, besides the user's words. */
  private final boolean keepStoppedStreams;

  /** User of every call that has no other, for an application with a single user. */
  private final @Nullable String defaultUser;

  /**
   * Whether Spring Security's principal is the user of a call that names none. Leave it off if a
   * login may stand for several people, as a gateway's or a help desk's does.
   */
  private final boolean usersFromSecurity;

  /** Memory tools that the model is offered. */
  private final Tools tools;

  /** Which memory tools the model is offered. */
  public enum Tools {
    /** None. */
    NONE,
    /** Those that recall, get a fact and list recent episodes. */
    READ,
    /** Those that read, and those that remember, set a fact and forget. */
    WRITE
  }

  ChatProperties(
      @Nullable Integer windowSize,
      @Nullable Integer windowTokens,
      boolean keepStoppedStreams,
      @Nullable String defaultUser,
      boolean usersFromSecurity,
      @DefaultValue("none") Tools tools) {
    this.windowSize = windowSize;
    this.windowTokens = windowTokens;
    this.keepStoppedStreams = keepStoppedStreams;
    this.defaultUser = defaultUser;
    this.usersFromSecurity = usersFromSecurity;
    this.tools = tools;
  }

  /** Returns {@code window-size}, if it is set. */
  public Optional<Integer> windowSize() {
    return checked(windowSize, WindowLimit.defaults()::messages);
  }

  /** Returns {@code window-tokens}, if it is set. */
  public Optional<Integer> windowTokens() {
    return checked(windowTokens, WindowLimit.defaults()::tokens);
  }

  /** Returns {@code keep-stopped-streams}. */
  public boolean keepStoppedStreams() {
    return keepStoppedStreams;
  }

  /** Returns {@code default-user}, unless it is unset or blank. */
  public Optional<String> defaultUser() {
    return checked(
        StringUtils.hasText(defaultUser) ? defaultUser : null, ChatProperties::requireUser);
  }

  /** Returns {@code users-from-security}. */
  public boolean usersFromSecurity() {
    if (usersFromSecurity && !Login.isAvailable()) {
      throw new SetupException(
          "engram4j.users-from-security is set, but the application has no Spring Security.",
          "Add it, or remove the setting.",
          null);
    }
    return usersFromSecurity;
  }

  /** Says, for the start-up log, whose memory a call gets that names a conversation and no user. */
  public String describeUnnamedCalls() {
    String alone =
        defaultUser()
            .map(user -> "has the memory of engram4j.default-user, " + user)
            .orElse("is remembered only within that conversation");
    if (usersFromSecurity()) {
      return "has the memory of the signed-in user (engram4j.users-from-security=true). An"
          + " anonymous caller's "
          + alone
          + ".";
    }
    return alone
        + (Login.isAvailable()
            ? ". Each login is kept apart and is not taken for a user: if every login is one person,"
                + " set engram4j.users-from-security=true to remember them across conversations."
            : ".");
  }

  /** Returns {@code tools}. */
  public Tools tools() {
    return tools;
  }

  private static void requireUser(String id) {
    if (!Identity.isGiven(MemoryScope.user(id).ownerId())) {
      throw new IllegalArgumentException(
          "The default user cannot be named \"" + id + "\", which the frameworks use for nobody.");
    }
  }

  /** Has the library try a value, so that its refusal is reported as a mistake in the set-up. */
  private static <T> Optional<T> checked(@Nullable T value, Consumer<T> use) {
    try {
      Optional<T> given = Optional.ofNullable(value);
      given.ifPresent(use);
      return given;
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          String.valueOf(e.getMessage()), "Check the engram4j.* properties.", e);
    }
  }
}
