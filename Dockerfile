FROM python:3.11-slim

# "s3" gives a small image for the web server; "s3,models" adds torch, with its CUDA libraries.
ARG EXTRAS=s3,models

COPY . /source
RUN apt-get update && apt-get install --yes --no-install-recommends tesseract-ocr tesseract-ocr-eng \
    fonts-noto-core fonts-noto-cjk \
    && rm -r /var/lib/apt/lists/*
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[$EXTRAS]" \
    && rm -r /source \
    && useradd --create-home --uid 1000 d2s \
    && install --directory --owner d2s --mode 700 /data

USER d2s
ENV D2S_DATA_DIR=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
# This suits `docker run --publish 127.0.0.1:8000:8000`. For any other address, give --env D2S_PUBLIC_URL.
ENV D2S_PUBLIC_URL=http://127.0.0.1:8000
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["d2s-eval"]
CMD ["serve", "--host", "0.0.0.0"]
