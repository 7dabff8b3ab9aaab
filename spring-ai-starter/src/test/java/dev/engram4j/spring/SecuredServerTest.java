package dev.engram4j.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.spring.Provider.Reply;
import jakarta.servlet.DispatcherType;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.EnumSet;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.AnnotationConfigWebApplicationContext;
import org.springframework.web.filter.DelegatingFilterProxy;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import reactor.core.publisher.Flux;

/** Tomcat, Spring MVC and Spring Security's filters, with every user in the conversation "1". */
class SecuredServerTest extends AppTestBase {
  private final Tomcat tomcat = new Tomcat();
  private final AnnotationConfigWebApplicationContext web =
      new AnnotationConfigWebApplicationContext();
  private App app;

  @EnableWebMvc
  @EnableWebSecurity
  static class Security {
    @Bean
    SecurityFilterChain filters(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(all -> all.anyRequest().authenticated())
          .httpBasic(Customizer.withDefaults())
          .build();
    }

    @Bean
    UserDetailsService users() {
      return name -> User.withUsername(name).password("{noop}pw").build();
    }
  }

  @RestController
  static class Routes {
    private final ChatClient client;

    Routes(ChatClient client) {
      this.client = client;
    }

    @GetMapping(path = "/returned", produces = "text/plain")
    Flux<String> returned(@RequestParam("text") String text) {
      return Flux.defer(() -> client.prompt(text).stream().content()).retry(2);
    }

    @GetMapping("/awaited")
    String awaited(@RequestParam("text") String text) {
      return returned(text).contextCapture().blockLast();
    }

    @GetMapping("/elsewhere")
    CompletableFuture<String> elsewhere(@RequestParam("text") String text) {
      return CompletableFuture.supplyAsync(
          () -> client.prompt(text).call().content(), task -> new Thread(task).start());
    }
  }

  @BeforeEach
  void serve() throws LifecycleException {
    app = start("engram4j.users-from-security=true");
    GenericApplicationContext parent = new GenericApplicationContext();
    parent.registerBean(
        ChatClient.class,
        () ->
            app.builder()
                .defaultAdvisors(
                    MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build())
                .defaultAdvisors(param(EngramParams.CONVERSATION_ID, "1"))
                .build());
    parent.refresh();
    web.setParent(parent);
    web.register(Security.class, Routes.class);
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context root = tomcat.addContext("", folder.toString());
    root.addServletContainerInitializer(
        (types, servlets) -> {
          web.setServletContext(servlets);
          web.refresh();
          var mvc = servlets.addServlet("mvc", new DispatcherServlet(web));
          mvc.setAsyncSupported(true);
          mvc.addMapping("/");
          var security =
              servlets.addFilter(
                  "security", new DelegatingFilterProxy("springSecurityFilterChain", web));
          security.setAsyncSupported(true);
          security.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), false, "/*");
        },
        null);
    tomcat.start();
  }

  @AfterEach
  void stopServer() throws LifecycleException {
    tomcat.stop();
    tomcat.destroy();
    web.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"returned", "awaited"})
  void aRetriedStreamStaysTheSignedInUsers(String route) throws Exception {
    provider.will(Reply.FAILURE, Reply.says("Noted."));
    assertThat(ask("ann", route, ALLERGY)).endsWith("Noted.");
    provider.will(Reply.FAILURE, Reply.says("Noted."));
    ask("bob", route, DIET);

    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
    app.memory().eraseOwner(ANN);
    assertThat(app.memory().chat().windows().all())
        .containsExactly(MemoryScope.user("bob").conversation("1"));
  }

  @Test
  void aCallFromAThreadThatKnowsNobodyHasNoMemoryAndSaysWhy() throws Exception {
    try (Logs logs = new Logs()) {
      assertThat(ask("ann", "elsewhere", ALLERGY)).isEqualTo("Noted.");
      ask("bob", "elsewhere", DIET);

      assertThat(logs.containing("without a security context")).hasSize(1);
    }
    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(MemoryScope.visitor("1"))).isEmpty();
    assertThat(app.memory().chat().windows().all()).isEmpty();
  }

  private String ask(String user, String route, String text) throws Exception {
    URI address =
        URI.create(
            "http://127.0.0.1:"
                + tomcat.getConnector().getLocalPort()
                + "/"
                + route
                + "?text="
                + URLEncoder.encode(text, UTF_8));
    String login = Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8));
    HttpRequest request =
        HttpRequest.newBuilder(address).header("Authorization", "Basic " + login).build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
