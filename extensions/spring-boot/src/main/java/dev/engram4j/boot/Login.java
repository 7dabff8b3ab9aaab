package dev.engram4j.boot;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.Identity;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Who Spring Security says is calling: someone signed in, an anonymous caller, or it cannot tell.
 */
public final class Login {
  /** There is no security context, as on a thread that the application has started. */
  public static final Login UNKNOWN = new Login(null, null);

  /** A request has passed Spring Security with nobody signed in. */
  public static final Login ANONYMOUS = new Login(null, null);

  private static final boolean AVAILABLE =
      ClassUtils.isPresent(
          "org.springframework.security.core.context.SecurityContextHolder",
          Login.class.getClassLoader());

  /** Where the tokens of OAuth 2, OpenID Connect and SAML, all optional, name their issuer. */
  private static final List<String> ISSUERS =
      List.of(
          "tokenAttributes[iss]",
          "principal.claims[iss]",
          "credentials.claims[iss]",
          "authorizedClientRegistrationId",
          "relyingPartyRegistrationId",
          "principal.relyingPartyRegistrationId");

  private final @Nullable String name;
  private final @Nullable String userId;

  private Login(@Nullable String name, @Nullable String userId) {
    this.name = name;
    this.userId = userId;
  }

  /** Returns whether the application has Spring Security. */
  public static boolean isAvailable() {
    return AVAILABLE;
  }

  /** Returns the login of this thread. */
  public static Login current() {
    return AVAILABLE ? of(SecurityContextHolder.getContext().getAuthentication()) : UNKNOWN;
  }

  /** Returns the login that an authentication stands for. */
  public static Login of(@Nullable Authentication authentication) {
    if (authentication == null) {
      return UNKNOWN;
    }
    if (!new AuthenticationTrustResolverImpl().isAuthenticated(authentication)) {
      return ANONYMOUS;
    }
    String name = authentication.getName();
    if (!StringUtils.hasText(name)) {
      return UNKNOWN;
    }
    BeanWrapper token = new BeanWrapperImpl(authentication);
    String issuer =
        ISSUERS.stream()
            .filter(token::isReadableProperty)
            .flatMap(path -> Stream.ofNullable(token.getPropertyValue(path)))
            .map(Object::toString)
            .findFirst()
            .orElse("");
    boolean standsAlone = issuer.isEmpty() && !name.contains("#") && Identity.isGiven(name);
    return new Login(name, standsAlone ? name : issuer + "#" + name);
  }

  /**
   * Returns the id under which {@code engram4j.users-from-security} keeps whoever is signed in. It
   * is their name, after the issuer and {@code #} if there is an issuer: {@code github#1042}. A
   * name that could pass for such an id, or for nobody, has the {@code #} before it too.
   */
  public Optional<String> userId() {
    return Optional.ofNullable(userId);
  }

  /** Returns whether an id is the name or the {@link #userId} of whoever is signed in. */
  public boolean isCalled(String id) {
    return id.equals(name) || id.equals(userId);
  }

  /**
   * Returns the owner of a conversation for which the application has named none. The default user
   * never stands in for someone who is signed in.
   *
   * @param isUser whether logins are users. An unknown one then has no owner, since it may be
   *     anybody.
   */
  public Optional<MemoryScope> ownerOf(
      String conversation, boolean isUser, @Nullable String defaultUser) {
    if (isUser && !isKnown()) {
      return Optional.empty();
    }
    String user = userId == null ? defaultUser : isUser ? userId : null;
    return Optional.of(
        user == null
            ? Identity.unnamed(userId, conversation)
            : MemoryScope.user(user).conversation(conversation));
  }

  /** Returns false for {@link #UNKNOWN}. */
  public boolean isKnown() {
    return !equals(UNKNOWN);
  }
}
