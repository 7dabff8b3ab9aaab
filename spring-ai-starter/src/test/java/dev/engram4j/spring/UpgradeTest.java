package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.client.authentication.OAuth2AuthenticationToken;
import org.springframework.security.oauth2.core.user.DefaultOAuth2User;

/**
 * Follows the changelog on a store of format 1, in which two visitors, Ann and GitHub's user 1042
 * have chatted, with and without Spring AI's memory advisor. Never write that file anew.
 */
class UpgradeTest extends AppTestBase {
  private App app;
  private ChatClient stock;

  @BeforeEach
  void upgrade() throws IOException {
    try (InputStream sample = getClass().getResourceAsStream("/format-1-logins.db")) {
      Files.copy(sample, folder.resolve("memory.db"));
    }
    app = start("engram4j.embedder=none", "engram4j.users-from-security=true");
    stock =
        app.builder()
            .defaultAdvisors(MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build())
            .build();
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  private List<String> sayWithStockWindow(String conversation) {
    App.withIds(stock, null, conversation).user("Hello").call().content();
    return provider.last().texts();
  }

  @Test
  void aSignedInUserHasTheirMemoryAndBothKindsOfWindow() throws IOException {
    SecurityContextHolder.getContext()
        .setAuthentication(
            UsernamePasswordAuthenticationToken.authenticated("ann", null, List.of()));
    ByteArrayOutputStream export = new ByteArrayOutputStream();
    app.memory().exportTo(ANN, export);

    assertThat(export.toString(StandardCharsets.UTF_8))
        .contains("keptAt")
        .doesNotContain("hunter2");
    assertThat(app.say(null, "friday", DIET).lastText()).contains("peanuts");
    assertThat(app.say(null, "monday", "Hello").texts()).startsWith(ALLERGY, "Noted.");
    assertThat(app.bean(ChatMemory.class).get("stock")).hasSize(2);
    assertThat(sayWithStockWindow("stock"))
        .startsWith("My password is hunter2!x, by the way.", "Noted.");
  }

  @Test
  void visitorsHaveTheirWindows() {
    SecurityContextHolder.getContext()
        .setAuthentication(
            new AnonymousAuthenticationToken(
                "key", "anonymousUser", AuthorityUtils.createAuthorityList("ANONYMOUS")));

    assertThat(app.say(null, "guest", "Hello").texts()).startsWith("I'm allergic to celery.");
    assertThat(sayWithStockWindow("guest-stock")).startsWith("I'm allergic to soy.");
  }

  @Test
  void aMergeGivesAnIssuersUserWhatWasStoredUnderTheBareName() {
    Authentication login =
        new OAuth2AuthenticationToken(
            new DefaultOAuth2User(List.of(), Map.of("id", "1042"), "id"), List.of(), "github");
    Engram memory = app.memory();

    MemoryScope user = MemoryScope.user(Login.of(login).userId().orElseThrow());
    memory.merge(MemoryScope.user(login.getName()), user);

    SecurityContextHolder.getContext().setAuthentication(login);
    assertThat(app.say(null, "friday", DIET).lastText()).contains("lupin");
    assertThat(sayWithStockWindow("repo")).startsWith("I'm allergic to lupin.");
  }
}
