package dev.engram4j.samples.chatbot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseCookie;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.util.WebUtils;

/**
 * Gives controllers the {@link MemoryScope} of whoever is calling: the user named in a cookie, or
 * else a visitor with a random id. There is no password; real authentication belongs here.
 */
@Configuration
class Sessions implements HandlerMethodArgumentResolver, WebMvcConfigurer {
  private static final String USER = "chatbot_user";
  private static final String VISITOR = "chatbot_visitor";
  private static final Duration LIFETIME = Duration.ofDays(365);

  /** The header in which a page sends the {@link #tagOf tag} of the owner that it shows. */
  static final String SHOWN = "Chatting-As";

  /** Also drops the visitor's id, so that the next visitor in this browser gets a new one. */
  static void signIn(HttpServletResponse response, String user) {
    write(response, USER, user, LIFETIME);
    write(response, VISITOR, "", Duration.ZERO);
  }

  /** Names the next visitor now, or each tab that reloads would be given one of its own. */
  static void signOut(HttpServletResponse response) {
    write(response, USER, "", Duration.ZERO);
    newVisitor(response);
  }

  /** Tells owners apart without giving a visitor's id, which is their secret, to scripts. */
  static String tagOf(MemoryScope owner) {
    return UUID.nameUUIDFromBytes((owner.ownerKind() + owner.ownerId()).getBytes(UTF_8)).toString();
  }

  @Override
  public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
    resolvers.add(this);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return parameter.getParameterType() == MemoryScope.class;
  }

  @Override
  public MemoryScope resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer container,
      NativeWebRequest exchange,
      @Nullable WebDataBinderFactory binders) {
    HttpServletRequest request =
        requireNonNull(exchange.getNativeRequest(HttpServletRequest.class));
    HttpServletResponse response =
        requireNonNull(exchange.getNativeResponse(HttpServletResponse.class));
    MemoryScope owner =
        read(request, USER)
            .map(MemoryScope::user)
            .or(() -> read(request, VISITOR).map(MemoryScope::visitor))
            .orElseGet(() -> MemoryScope.visitor(newVisitor(response)));
    // All tabs share the cookies, so another tab may have changed the user since this one loaded.
    String shown = request.getHeader(SHOWN);
    if (shown != null && !shown.equals(tagOf(owner))) {
      throw new ResponseStatusException(
          HttpStatus.CONFLICT,
          "This browser has changed user, so nothing was done. Reload the page.");
    }
    response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    return owner;
  }

  private static String newVisitor(HttpServletResponse response) {
    String id = UUID.randomUUID().toString();
    write(response, VISITOR, id, LIFETIME);
    return id;
  }

  private static Optional<String> read(HttpServletRequest request, String name) {
    return Optional.ofNullable(WebUtils.getCookie(request, name))
        .map(Cookie::getValue)
        .map(value -> URLDecoder.decode(value, UTF_8))
        .filter(StringUtils::hasText);
  }

  private static void write(
      HttpServletResponse response, String name, String value, Duration lifetime) {
    ResponseCookie cookie =
        ResponseCookie.from(name, URLEncoder.encode(value, UTF_8))
            .path("/")
            .httpOnly(true)
            .sameSite("Strict")
            .maxAge(lifetime)
            .build();
    response.addHeader(HttpHeaders.SET_COOKIE, cookie.toString());
  }
}
