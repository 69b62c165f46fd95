package dev.joingate.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReferenceTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");

  @Test
  void everyKeyIsDocumentedWithItsDefault() throws IOException {
    Map<String, Object> keys = new TreeMap<>();
    collect("", Defaults.ROOT, keys);
    Map<String, Object> ofPools = new TreeMap<>();
    collect("", PoolSettings.defaults(), ofPools);
    assertThat(keys).containsKeys("distribution", "credentials.etcd.key", "probes.interval");
    String page = Files.readString(PAGE).replace("\"", "");
    for (Map<String, Object> block : List.of(keys, ofPools)) {
      block.forEach(
          (key, value) ->
              assertThat(page)
                  .contains("`" + key + "`" + (value == null ? "" : " | `" + value + "`")));
    }
  }

  @Test
  void everyExampleLoads(@TempDir Path root) throws IOException {
    Sandbox box = new Sandbox(root);
    box.write("etc/rancher/rke2/config.yaml", "");
    assertThat(
            Pattern.compile("(?s)```hocon\n(.*?)```")
                .matcher(Files.readString(PAGE))
                .results()
                .map(example -> box.parse(example.group(1)).distribution()))
        .contains(Distribution.values());
  }

  private static void collect(String prefix, ConfigObject block, Map<String, Object> keys) {
    block.forEach(
        (key, value) -> {
          if (value instanceof ConfigObject inner) {
            collect(prefix + key + ".", inner, keys);
          } else {
            keys.put(prefix + key, value.unwrapped());
          }
        });
  }
}
