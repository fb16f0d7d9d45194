import numpy as np
import pytest

PRAISE, BLAME = ["fine", "great", "lovely"], ["awful", "dull", "poor"]
FILLER = [f"word{number}" for number in range(200)]


@pytest.fixture(scope="session")
def reviews():
    """Made-up reviews, in each of which one word among nine tells the label."""

    def make(count, seed=0):
        random = np.random.default_rng(seed)
        labels = random.integers(2, size=count)
        words = [[random.choice([BLAME, PRAISE][y]), *random.choice(FILLER, 8)] for y in labels]
        return [" ".join(random.permutation(each)) for each in words], labels

    return make


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder with an untrained BERT, so that no test needs the hub."""
    pytest.importorskip("sentence_transformers")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny_model")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PRAISE, *BLAME, *FILLER]
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return folder
