package dev.engram4j.cli;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeCommandTest {
  @TempDir Path folder;

  @Test
  void itListensOnLoopbackAndPrintsALinkWithANewToken() throws Exception {
    var out = new ByteArrayOutputStream();
    var terminal =
        new Terminal(
            InputStream.nullInputStream(), new PrintStream(out, true, UTF_8), System.err, Map.of());
    String store = "--store=" + new Cli(folder).store();
    var server =
        new Thread(() -> new Engram4j(terminal).run(store, "--keyword-only", "serve", "--port=0"));
    server.start();
    try {
      await().until(() -> out.toString(UTF_8).contains("Token"));
      URI link = URI.create(out.toString(UTF_8).lines().findFirst().orElseThrow().substring(11));

      assertThat(link).hasHost("127.0.0.1").hasParameter("token");
      assertThat(
              HttpClient.newHttpClient()
                  .send(HttpRequest.newBuilder(link).build(), BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(200);
    } finally {
      server.interrupt();
      server.join();
    }
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
      Cli.Result result = new Cli(folder).run("serve", "--port=" + taken.getLocalPort());

      assertThat(result.status()).isOne();
      assertThat(result.err()).contains("port " + taken.getLocalPort(), "--port");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"token": "short", "user": "bob"}                                  | 16 to 512
          {"token": "bbbbbbbbbbbbbbbb"}                                      | either an owner
          {"token": "bbbbbbbbbbbbbbbb", "user": "bob", "admin": true}        | either an owner
          {"token": "bbbbbbbbbbbbbbbb", "admin": true, "tennant": "acme"}    | only keys
          {"token": "aaaaaaaaaaaaaaaa", "user": "bob"}                       | listed twice
          {"token": bbbbbbbbbbbbbbbb, "user": "bob"}                         | not valid JSON
          """)
  void aFaultInTheTokenFileStopsTheServerAndShowsNoToken(String line, String advice)
      throws IOException {
    var cli = new Cli(folder);
    String file =
        cli.file("tokens", "{\"token\": \"aaaaaaaaaaaaaaaa\", \"user\": \"ann\"}\n" + line);

    Cli.Result result = cli.run("serve", "--port=0", "--tokens", file);

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("line 2", advice).doesNotContain("aaaaaaaa", "bbbbbbbb");
  }
}
