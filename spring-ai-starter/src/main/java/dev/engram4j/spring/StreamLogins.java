package dev.engram4j.spring;

import dev.engram4j.boot.Login;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Finds who is signed in for a stream. Reactor's context has the last word, since a stream's thread
 * may be anybody's, and a retry comes on another.
 */
final class StreamLogins {
  private StreamLogins() {}

  static Mono<Login> current() {
    return Login.isAvailable() ? Mono.deferContextual(Security::loginIn) : Mono.just(Login.UNKNOWN);
  }

  /** Loaded only if the application has Spring Security. */
  private static final class Security {
    static Mono<Login> loginIn(ContextView context) {
      if (context.hasKey(SecurityContext.class)) {
        // WebFlux has no anonymous token unless it is asked to.
        return ReactiveSecurityContextHolder.getContext()
            .mapNotNull(SecurityContext::getAuthentication)
            .map(Login::of)
            .defaultIfEmpty(Login.ANONYMOUS);
      }
      // Spring MVC and contextCapture() copy the thread's context under this name.
      return Mono.just(
          context.getOrDefault(SecurityContext.class.getName(), null)
                  instanceof SecurityContext copy
              ? Login.of(copy.getAuthentication())
              : Login.current());
    }
  }
}
