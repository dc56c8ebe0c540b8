# titlecore's transforms for Beam YAML. A pipeline names this file under `providers`, with `include`.
- type: python
  config: {}
  transforms:
    ReadDocuments: transforms.beam_yaml.read_documents
    TagTitles: transforms.beam_yaml.tag_titles
    WriteHeadlines: transforms.beam_yaml.write_headlines
    CountDocuments: transforms.beam_yaml.count_documents
    TrainModel: transforms.beam_yaml.train_model
