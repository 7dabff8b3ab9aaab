package dev.engram4j.samples.chatbot;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Answers only under this machine's own names. A web site could otherwise point a name of its own
 * at the loopback address, sign in as anyone and read their memories.
 */
@Component
class LocalOnlyFilter extends OncePerRequestFilter {
  private static final Set<String> NAMES = Set.of("127.0.0.1", "localhost", "[::1]");

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    if (!NAMES.contains(request.getServerName())) {
      response.sendError(HttpServletResponse.SC_FORBIDDEN, "Use 127.0.0.1 or localhost.");
      return;
    }
    response.setHeader("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    chain.doFilter(request, response);
  }
}
