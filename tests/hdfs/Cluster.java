import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** One name node and one data node on loopback. The arguments are a folder, and the ports for HTTP and RPC. */
public class Cluster {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new HdfsConfiguration();
    settings.set("hadoop.tmp.dir", arguments[0]);
    settings.set("dfs.namenode.http-address", "127.0.0.1:" + arguments[1]);
    settings.set("fs.defaultFS", "hdfs://127.0.0.1:" + arguments[2]);
    settings.set("dfs.replication", "1");
    settings.set("dfs.datanode.hostname", "127.0.0.1");
    for (String address : new String[] {"address", "http.address", "ipc.address"}) {
      settings.set("dfs.datanode." + address, "127.0.0.1:0");
    }
    DefaultMetricsSystem.setMiniClusterMode(true); // Lets both nodes share a process.
    NameNode.format(settings);
    NameNode names = new NameNode(settings);
    DataNode.createDataNode(new String[0], settings);
    names.join();
  }
}
