//! OSC over UDP. Anyone who can reach the port can send anything, so packets are never trusted and never answered.

use std::collections::BTreeSet;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use grimoire_diagnostics::guard::guarded;
use grimoire_diagnostics::{Diagnostic, describe_io};
use rosc::{OscMessage, OscPacket, OscType};

use super::pattern::{is_pattern, matches};
use super::{Inbox, PortId, Selector, Signal, midi};
use crate::app::code;

const MAX_PACKET_BYTES: usize = 65_536;
const MAX_NAME_BYTES: usize = 256;
const MAX_NUMBERS: usize = 16;
const MAX_SIGNALS_IN_A_PACKET: usize = 1024;
/// The decoder recurses, and one packet can nest 3,000 bundles or 30,000 arrays.
const STACK_BYTES: usize = 64 << 20;
/// MIDI messages that come by OSC count as those of one more MIDI input.
const PORT: PortId = PortId::MAX;
const BUILT_IN_ADDRESSES: [&str; 6] = ["/play", "/pause", "/tap", "/time", "/scene", "/snapshot"];
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(10);

/// Starts a thread that receives OSC. Returns the address that the socket was bound to.
pub fn listen(address: SocketAddr, inbox: Inbox) -> Result<SocketAddr, Diagnostic> {
    let start = || {
        let socket = UdpSocket::bind(address)?;
        let bound = socket.local_addr()?;
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || receive(&socket, &inbox))?;
        io::Result::Ok(bound)
    };
    start().map_err(|error| {
        Diagnostic::error(
            code::REMOTE_UNAVAILABLE,
            format!("cannot listen for OSC on {address}: {}", describe_io(&error)),
        )
    })
}

fn receive(socket: &UdpSocket, inbox: &Inbox) {
    let mut bytes = vec![0; MAX_PACKET_BYTES];
    loop {
        match socket.recv(&mut bytes) {
            Ok(length) => inbox.post(decode(&bytes[..length])),
            Err(_) => std::thread::sleep(PAUSE_AFTER_ERROR),
        }
    }
}

/// Decodes a packet. A bundle's time tag is ignored, so its messages apply at once.
fn decode(bytes: &[u8]) -> Vec<Signal> {
    let decoded = guarded(|| rosc::decoder::decode_udp(bytes).ok()).unwrap_or(None);
    let mut unread: Vec<_> = decoded.map(|(_, packet)| packet).into_iter().collect();
    let mut signals = Vec::new();
    while signals.len() < MAX_SIGNALS_IN_A_PACKET
        && let Some(packet) = unread.pop()
    {
        match packet {
            OscPacket::Bundle(bundle) => unread.extend(bundle.content.into_iter().rev()),
            OscPacket::Message(message) => signals.extend(signal_of(message)),
        }
    }
    signals
}

/// Returns `None` if there are too many numbers, or an argument is not made of numbers that an `f32` can hold.
fn numbers_of(arguments: &[OscType]) -> Option<Vec<f64>> {
    let mut numbers = Vec::new();
    for argument in arguments {
        match argument {
            &OscType::Int(number) => numbers.push(number.into()),
            &OscType::Long(number) => numbers.push(number as f64),
            &OscType::Float(number) => numbers.push(number.into()),
            &OscType::Double(number) => numbers.push(number),
            &OscType::Bool(flag) => numbers.push(flag.into()),
            OscType::Color(colour) => {
                numbers.extend(
                    [colour.red, colour.green, colour.blue, colour.alpha].map(|byte| f64::from(byte) / 255.0),
                );
            }
            OscType::Array(array) => numbers.extend(numbers_of(&array.content)?),
            OscType::Nil | OscType::Inf => {}
            _ => return None,
        }
    }
    Some(numbers).filter(|numbers| {
        numbers.len() <= MAX_NUMBERS && numbers.iter().all(|&number| (number as f32).is_finite())
    })
}

fn selector_of(arguments: &[OscType]) -> Option<Selector> {
    if let [OscType::String(name), ..] = arguments {
        return (name.len() <= MAX_NAME_BYTES).then(|| Selector::Name(name.clone()));
    }
    match numbers_of(arguments)?.first() {
        Some(&number) => (number >= 0.0).then(|| Selector::Number(number.round() as usize)),
        None => Some(Selector::Next),
    }
}

fn signal_of(OscMessage { addr: address, args: arguments }: OscMessage) -> Option<Signal> {
    match (address.as_str(), &arguments[..]) {
        _ if address.len() > MAX_NAME_BYTES => return None,
        (_, [OscType::Midi(message)]) => {
            return midi::decode(&[message.status, message.data1, message.data2], PORT);
        }
        _ if is_pattern(&address) => {
            // Only arguments that some address takes are kept, since those are small.
            let arguments = match &arguments[..] {
                [name @ OscType::String(_), ..] => selector_of(&arguments).map(|_| vec![name.clone()])?,
                _ => numbers_of(&arguments)?.into_iter().map(OscType::Double).collect(),
            };
            return Some(Signal::Pattern(OscMessage { addr: address, args: arguments }));
        }
        _ => {}
    }
    signal_at(address, &arguments)
}

/// The signal for each address that a pattern matches, among the built-in addresses and `others`. A binding whose address
/// has a pattern's characters matches itself.
pub fn signals_of_pattern(message: &OscMessage, others: BTreeSet<String>) -> Vec<Signal> {
    let addresses = BUILT_IN_ADDRESSES.map(String::from).into_iter().chain(others);
    let matching = addresses.filter(|address| *address == message.addr || matches(&message.addr, address));
    matching.filter_map(|address| signal_at(address, &message.args)).collect()
}

fn signal_at(address: String, arguments: &[OscType]) -> Option<Signal> {
    match address.as_str() {
        "/scene" => return selector_of(arguments).map(Signal::Scene),
        "/snapshot" => return selector_of(arguments).map(Signal::Snapshot),
        _ => {}
    }
    let numbers = numbers_of(arguments)?;
    // A button sends 1 when it is pressed, and 0 when it is released.
    let is_press = numbers.first() != Some(&0.0);
    match address.as_str() {
        "/play" => is_press.then_some(Signal::Play),
        "/pause" => is_press.then_some(Signal::Pause),
        "/tap" => is_press.then_some(Signal::Tap),
        "/time" => numbers.first().copied().map(Signal::Time),
        _ => Some(match address.strip_prefix("/uniform/") {
            Some(name) => Signal::Uniform(name.replace('/', "."), numbers),
            None => Signal::Address(address, numbers),
        }),
    }
}
